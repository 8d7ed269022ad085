using System.Windows;
using System.Windows.Interop;
using System.Windows.Media;
using Framefan.Wpf;

namespace Framefan.Tests;

internal sealed class Program : Orders
{
    private readonly Window window = new()
    {
        WindowStyle = WindowStyle.None,
        ResizeMode = ResizeMode.NoResize,
        Left = 0,
        Top = 0,
        Background = new SolidColorBrush(Color.FromRgb(0x20, 0x80, 0x40)),
    };

    protected override double Scale => VisualTreeHelper.GetDpi(window).DpiScaleX;

    protected override nint Handle => new WindowInteropHelper(window).Handle;

    protected override void AddPanel(PhysicalSize? size)
    {
        var panel = new FramefanHost { Engine = Engine, PixelSize = size, Fit = size is null ? Fit.Stretch : Fit.Fit, Focusable = true };
        if (size is not null)
        {
            (panel.HorizontalAlignment, panel.VerticalAlignment, panel.Margin) = (HorizontalAlignment.Left, VerticalAlignment.Top, new(21, 13, 0, 0));
        }
        panel.MouseDown += (_, _) =>
        {
            panel.Focus();
            Console.WriteLine("click");
        };
        panel.KeyDown += (_, _) => Console.WriteLine("key");
        window.Content = panel;
    }

    protected override void ClosePanel()
    {
        var panel = (FramefanHost)window.Content;
        window.Content = null;
        panel.Dispose();
    }

    protected override void ResizeWindow(PhysicalSize size) => (window.Width, window.Height) = (size.Width / Scale, size.Height / Scale);

    [STAThread]
    private static void Main()
    {
        var host = new Program();
        host.window.Loaded += (_, _) => host.Obey(host.window.Close);
        new Application().Run(host.window);
    }
}
