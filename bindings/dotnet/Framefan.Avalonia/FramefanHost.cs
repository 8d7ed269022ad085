// NOT BUILT: this file has never been compiled or run. Its calls were checked against Avalonia 11's source.

using Avalonia;
using Avalonia.Controls;
using Avalonia.Media;
using Avalonia.Platform;

namespace Framefan.Avalonia;

/// <summary>Shows an engine's picture in an Avalonia application, on Windows or X11.</summary>
public class FramefanHost : NativeControlHost
{
    private readonly Mount mount = new();

    /// <summary>The engine whose picture is shown. The control does not dispose it.</summary>
    public Engine? Engine { get => mount.Engine; set => mount.Engine = value; }

    /// <summary>How the picture is laid into the control.</summary>
    public Fit Fit { get => mount.Fit; set => mount.Fit = value; }

    /// <summary>The picture's size at any scaling. With null, it fills the control.</summary>
    public PhysicalSize? PixelSize
    {
        get => mount.Size;
        set
        {
            mount.Size = value;
            InvalidateMeasure();
        }
    }

    /// <summary>Draws nothing visible, so that the control gets pointer events.</summary>
    public override void Render(DrawingContext context) => context.FillRectangle(Brushes.Transparent, new Rect(Bounds.Size));

    /// <inheritdoc/>
    protected override IPlatformHandle CreateNativeControlCore(IPlatformHandle parent)
    {
        var window = base.CreateNativeControlCore(parent);
        if (OperatingSystem.IsWindows()) HostWindow.PassMouseThrough(parent.Handle);
        mount.Parent = window.Handle;
        return window;
    }

    /// <inheritdoc/>
    protected override void DestroyNativeControlCore(IPlatformHandle control)
    {
        mount.Parent = 0;
        base.DestroyNativeControlCore(control);
    }

    /// <inheritdoc/>
    protected override Size MeasureOverride(Size availableSize)
    {
        var (width, height) = mount.Room(TopLevel.GetTopLevel(this)?.RenderScaling ?? 1);
        return new Size(width, height);
    }
}
