// NOT BUILT: this file has never been compiled or run. Its calls were checked against WinUI 3's source.

using Microsoft.UI;
using Microsoft.UI.Xaml;
using Microsoft.UI.Xaml.Controls;
using Microsoft.UI.Xaml.Media;
using Windows.Foundation;

namespace Framefan.WinUI;

/// <summary>
/// Shows an engine's picture in a WinUI 3 application, in a child HWND that lies above all XAML.
/// The application's manifest must list Windows 10 as supported, or Windows refuses that HWND.
/// </summary>
public partial class FramefanHost : Panel
{
    private readonly Mount mount = new();
    private HostWindow? window;

    /// <summary>Creates it with no engine.</summary>
    public FramefanHost()
    {
        // Without a background it would get no pointer events.
        Background = new SolidColorBrush(Colors.Transparent);
        // The two can arrive in either order when the control is moved.
        Loaded += (_, _) => Follow();
        Unloaded += (_, _) => Follow();
        LayoutUpdated += (_, _) => Follow();
        EffectiveViewportChanged += (_, _) => Follow();
    }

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

    /// <inheritdoc/>
    protected override Size MeasureOverride(Size availableSize)
    {
        var (width, height) = mount.Room(XamlRoot?.RasterizationScale ?? 1);
        return new Size(width, height);
    }

    private void Follow()
    {
        if (!IsLoaded || XamlRoot is not { } root)
        {
            mount.Parent = 0;
            window?.Dispose();
            window = null;
            return;
        }
        window ??= new HostWindow(Win32Interop.GetWindowFromWindowId(root.ContentIslandEnvironment.AppWindowId), layered: true);
        var corner = TransformToVisual(null).TransformPoint(default);
        window.Place(corner.X, corner.Y, ActualWidth, ActualHeight, root.RasterizationScale, Visibility == Visibility.Visible);
        mount.Parent = window.Handle;
    }
}
