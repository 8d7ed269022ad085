// NOT BUILT: this file has never been compiled or run.

using Framefan.Samples;
using Framefan.WinUI;
using Microsoft.UI.Dispatching;
using Microsoft.UI.Windowing;
using Microsoft.UI.Xaml;
using Microsoft.UI.Xaml.Controls;

internal sealed partial class Program(SampleRun run) : Application
{
    [STAThread]
    private static int Main(string[] args) => SampleRun.Play(args, run =>
    {
        WinRT.ComWrappersSupport.InitializeComWrappers();
        Start(parameters =>
        {
            SynchronizationContext.SetSynchronizationContext(new DispatcherQueueSynchronizationContext(DispatcherQueue.GetForCurrentThread()));
            _ = new Program(run);
        });
    });

    protected override void OnLaunched(LaunchActivatedEventArgs args)
    {
        var panels = new Canvas();
        var window = new Window { Title = "Framefan in WinUI", Content = panels };
        var screen = DisplayArea.Primary.WorkArea;
        var (size, corners) = run.Layout(screen.Width, screen.Height);
        window.AppWindow.Move(new(screen.X, screen.Y));
        window.AppWindow.ResizeClient(new(size.Width, size.Height));
        panels.Loaded += (_, _) =>
        {
            var scale = panels.XamlRoot.RasterizationScale;
            foreach (var (x, y) in corners)
            {
                panels.Children.Add(new FramefanHost { Engine = run.Engine, PixelSize = run.Size, Margin = new(x / scale, y / scale, 0, 0) });
            }
            run.Begin(window.Close);
        };
        window.AppWindow.Closing += (_, _) => run.End();
        window.Activate();
    }
}
