namespace Framefan;

/// <summary>
/// Keeps a view attached while a control has both an engine and a native window. Controls are built on it,
/// and use it from their UI thread.
/// </summary>
public sealed class Mount
{
    /// <summary>The view, while there is one.</summary>
    public View? View { get; private set; }

    /// <summary>The engine whose picture is shown.</summary>
    public Engine? Engine { get; set => Change(ref field, value); }

    /// <summary>The control's native window, or zero while it has none.</summary>
    public nint Parent { get; set => Change(ref field, value); }

    /// <summary>How the picture is laid into the view.</summary>
    public Fit Fit { get; set => Change(ref field, value); }

    /// <summary>The view's fixed size, or null to fill the window.</summary>
    public PhysicalSize? Size
    {
        get;
        set
        {
            if (Engine is { IsDisposed: false }) View?.Resize(value);
            field = value;
        }
    }

    /// <summary>
    /// The room that <see cref="Size"/> needs in a toolkit's scaled units, or zero without one. Toolkits round
    /// it in different ways, so it is a little more, and the view keeps its exact size inside.
    /// </summary>
    public (double Width, double Height) Room(double scale) =>
        Size is { } size ? ((size.Width + 0.25) / scale, (size.Height + 0.25) / scale) : default;

    private void Change<T>(ref T place, T value)
    {
        if (EqualityComparer<T>.Default.Equals(place, value)) return;
        place = value;
        View?.Dispose();
        View = null;
        if (Engine is { IsDisposed: false } && Parent != 0) View = Engine.Attach(Parent, new() { Size = Size, Fit = Fit });
    }
}
