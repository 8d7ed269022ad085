namespace Framefan;

/// <summary>A size in physical pixels, whatever the display's scaling.</summary>
/// <param name="Width">Pixels across.</param>
/// <param name="Height">Pixels down.</param>
public readonly record struct PhysicalSize(int Width, int Height)
{
    /// <summary>As in <c>1920x1080</c>.</summary>
    public override string ToString() => $"{Width}x{Height}";
}
