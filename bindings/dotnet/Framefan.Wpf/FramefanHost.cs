using System.Runtime.InteropServices;
using System.Windows;
using System.Windows.Interop;
using System.Windows.Media;

namespace Framefan.Wpf;

/// <summary>Shows an engine's picture in a WPF application. Dispose it when you remove it for good.</summary>
public class FramefanHost : HwndHost
{
    /// <summary>Identifies <see cref="Engine"/>.</summary>
    public static readonly DependencyProperty EngineProperty = Register<Engine?>(nameof(Engine), (mount, engine) => mount.Engine = engine);

    /// <summary>Identifies <see cref="Fit"/>.</summary>
    public static readonly DependencyProperty FitProperty = Register<Fit>(nameof(Fit), (mount, fit) => mount.Fit = fit);

    /// <summary>Identifies <see cref="PixelSize"/>.</summary>
    public static readonly DependencyProperty PixelSizeProperty = Register<PhysicalSize?>(nameof(PixelSize), (mount, size) => mount.Size = size);

    private readonly Mount mount = new();
    private HostWindow? window;

    /// <summary>The engine whose picture is shown. The control does not dispose it.</summary>
    public Engine? Engine { get => (Engine?)GetValue(EngineProperty); set => SetValue(EngineProperty, value); }

    /// <summary>How the picture is laid into the control.</summary>
    public Fit Fit { get => (Fit)GetValue(FitProperty); set => SetValue(FitProperty, value); }

    /// <summary>The picture's size at any scaling. With null, it fills the control.</summary>
    public PhysicalSize? PixelSize { get => (PhysicalSize?)GetValue(PixelSizeProperty); set => SetValue(PixelSizeProperty, value); }

    /// <inheritdoc/>
    protected override HandleRef BuildWindowCore(HandleRef hwndParent)
    {
        window = new HostWindow(hwndParent.Handle);
        mount.Parent = window.Handle;
        return new(this, window.Handle);
    }

    /// <inheritdoc/>
    protected override void DestroyWindowCore(HandleRef hwnd)
    {
        mount.Parent = 0;
        window?.Dispose();
    }

    /// <inheritdoc/>
    protected override Size MeasureOverride(Size constraint)
    {
        var (width, height) = mount.Room(VisualTreeHelper.GetDpi(this).DpiScaleX);
        return new(width, height);
    }

    /// <inheritdoc/>
    protected override void OnDpiChanged(DpiScale oldDpi, DpiScale newDpi)
    {
        base.OnDpiChanged(oldDpi, newDpi);
        InvalidateMeasure();
    }

    /// <summary>Draws nothing visible, so that the control gets mouse events.</summary>
    protected override void OnRender(DrawingContext drawingContext) =>
        drawingContext.DrawRectangle(Brushes.Transparent, null, new Rect(RenderSize));

    private static DependencyProperty Register<T>(string name, Action<Mount, T> apply) =>
        DependencyProperty.Register(name, typeof(T), typeof(FramefanHost), new FrameworkPropertyMetadata(
            default(T), FrameworkPropertyMetadataOptions.AffectsMeasure, (host, change) => apply(((FramefanHost)host).mount, (T)change.NewValue)));
}
