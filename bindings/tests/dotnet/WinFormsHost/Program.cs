using Framefan.WinForms;

namespace Framefan.Tests;

internal sealed class Program : Orders
{
    private readonly Form form = new()
    {
        FormBorderStyle = FormBorderStyle.None,
        StartPosition = FormStartPosition.Manual,
        BackColor = Color.FromArgb(0x20, 0x80, 0x40),
    };

    protected override double Scale => form.DeviceDpi / 96.0;

    protected override nint Handle => form.Handle;

    protected override void AddPanel(PhysicalSize? size)
    {
        var panel = new FramefanControl { Engine = Engine, PixelSize = size, Left = 31, Top = 19 };
        if (size is null) (panel.Fit, panel.Dock) = (Fit.Stretch, DockStyle.Fill);
        panel.MouseDown += (_, _) =>
        {
            panel.Focus();
            Console.WriteLine("click");
        };
        panel.KeyDown += (_, _) => Console.WriteLine("key");
        form.Controls.Add(panel);
    }

    protected override void ClosePanel() => form.Controls[0].Dispose();

    protected override void ResizeWindow(PhysicalSize size) => form.ClientSize = new(size.Width, size.Height);

    [STAThread]
    private static void Main()
    {
        Application.SetHighDpiMode(HighDpiMode.PerMonitorV2);
        // The default is a dialog, which nobody would answer.
        Application.SetUnhandledExceptionMode(UnhandledExceptionMode.ThrowException);
        var host = new Program();
        host.form.Shown += (_, _) => host.Obey(host.form.Close);
        Application.Run(host.form);
    }
}
