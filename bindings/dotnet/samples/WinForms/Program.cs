using Framefan.WinForms;

namespace Framefan.Samples;

internal static class Program
{
    [STAThread]
    private static int Main(string[] args) => SampleRun.Play(args, run =>
    {
        Application.SetHighDpiMode(HighDpiMode.PerMonitorV2);
        using var form = new Form { Text = "Framefan in Windows Forms", StartPosition = FormStartPosition.Manual };
        var room = SystemInformation.WorkingArea.Size - (form.Size - form.ClientSize);
        var (window, corners) = run.Layout(room.Width, room.Height);
        form.ClientSize = new(window.Width, window.Height);
        foreach (var (x, y) in corners)
        {
            form.Controls.Add(new FramefanControl { Engine = run.Engine, PixelSize = run.Size, Left = x, Top = y });
        }
        form.Shown += (_, _) => run.Begin(form.Close);
        form.FormClosing += (_, _) => run.End();
        Application.Run(form);
    });
}
