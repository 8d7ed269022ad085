using System.Windows;
using System.Windows.Controls;
using System.Windows.Media;
using Framefan.Wpf;

namespace Framefan.Samples;

internal static class Program
{
    [STAThread]
    private static int Main(string[] args) => SampleRun.Play(args, run =>
    {
        var panels = new Canvas();
        var window = new Window { Title = "Framefan in WPF", Content = panels, Left = 0, Top = 0, SizeToContent = SizeToContent.WidthAndHeight };
        var scale = VisualTreeHelper.GetDpi(window).DpiScaleX;
        var (size, corners) = run.Layout(
            (int)((SystemParameters.FullPrimaryScreenWidth - 2 * SystemParameters.ResizeFrameVerticalBorderWidth) * scale),
            (int)((SystemParameters.FullPrimaryScreenHeight - 2 * SystemParameters.ResizeFrameHorizontalBorderHeight) * scale));
        (panels.Width, panels.Height) = (size.Width / scale, size.Height / scale);
        foreach (var (x, y) in corners)
        {
            panels.Children.Add(new FramefanHost { Engine = run.Engine, PixelSize = run.Size, Margin = new(x / scale, y / scale, 0, 0) });
        }
        window.Loaded += (_, _) => run.Begin(window.Close);
        window.Closing += (_, _) => run.End();
        new Application().Run(window);
    });
}
