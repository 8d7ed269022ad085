using System.ComponentModel;

namespace Framefan.WinForms;

/// <summary>Shows an engine's picture in a Windows Forms application.</summary>
public class FramefanControl : Control
{
    private readonly Mount mount = new();

    /// <summary>The engine whose picture is shown. The control does not dispose it.</summary>
    [Browsable(false), DefaultValue(null)]
    public Engine? Engine { get => mount.Engine; set => mount.Engine = value; }

    /// <summary>How the picture is laid into the control.</summary>
    [DefaultValue(Fit.Fit)]
    public Fit Fit { get => mount.Fit; set => mount.Fit = value; }

    /// <summary>Pins the control to this size at any scaling. With null, the picture fills the control.</summary>
    [Browsable(false), DefaultValue(null)]
    public PhysicalSize? PixelSize
    {
        get => mount.Size;
        set
        {
            mount.Size = value;
            if (value is { } size) Size = new(size.Width, size.Height);
        }
    }

    /// <inheritdoc/>
    protected override Size DefaultSize => new(320, 180);

    /// <inheritdoc/>
    protected override void SetBoundsCore(int x, int y, int width, int height, BoundsSpecified specified) =>
        base.SetBoundsCore(x, y, PixelSize?.Width ?? width, PixelSize?.Height ?? height, specified);

    /// <inheritdoc/>
    protected override void OnHandleCreated(EventArgs e)
    {
        base.OnHandleCreated(e);
        mount.Parent = Handle;
    }

    /// <inheritdoc/>
    protected override void OnHandleDestroyed(EventArgs e)
    {
        mount.Parent = 0;
        base.OnHandleDestroyed(e);
    }
}
