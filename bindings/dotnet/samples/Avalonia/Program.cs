// NOT BUILT: this file has never been compiled or run.

using Avalonia;
using Avalonia.Controls;
using Avalonia.Themes.Simple;
using Framefan.Avalonia;
using Framefan.Samples;

internal static class Program
{
    [STAThread]
    private static int Main(string[] args) => SampleRun.Play(args, run =>
        AppBuilder.Configure<Application>().UsePlatformDetect().Start((application, _) => Show(application, run), args));

    private static void Show(Application application, SampleRun run)
    {
        application.Styles.Add(new SimpleTheme());
        var panels = new Canvas();
        var window = new Window { Title = "Framefan in Avalonia", Content = panels, Position = new PixelPoint(0, 0) };
        var screen = window.Screens.All[0];
        var (size, corners) = run.Layout(screen.WorkingArea.Width, screen.WorkingArea.Height);
        (window.Width, window.Height) = (size.Width / screen.Scaling, size.Height / screen.Scaling);
        foreach (var (x, y) in corners)
        {
            var corner = new Thickness(x / screen.Scaling, y / screen.Scaling, 0, 0);
            panels.Children.Add(new FramefanHost { Engine = run.Engine, PixelSize = run.Size, Margin = corner });
        }
        window.Opened += (_, _) => run.Begin(window.Close);
        window.Closing += (_, _) => run.End();
        application.Run(window);
    }
}
