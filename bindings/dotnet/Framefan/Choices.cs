namespace Framefan;

/// <summary>How frames are generated when the source has none for a refresh.</summary>
public enum Smoothing
{
    /// <summary>None are.</summary>
    Off,
    /// <summary>The best method whose measured cost fits.</summary>
    Auto,
    /// <summary>Position from a small frame of the right time, and detail from the last main frame.</summary>
    Candidate,
    /// <summary>Motion-compensated interpolation.</summary>
    Flow,
    /// <summary>A mix of the last main frame and a small frame of the right time.</summary>
    Blend,
}

/// <summary>When the frames of a <c>share:NAME</c> source are shown.</summary>
public enum Timing
{
    /// <summary>Evenly, in the sender's cadence.</summary>
    Cadence,
    /// <summary>As soon as each arrives.</summary>
    Latest,
}

/// <summary>How the picture is laid into a view of another size.</summary>
public enum Fit
{
    /// <summary>All of the picture, with bars where the shapes differ.</summary>
    Fit,
    /// <summary>All of the view, cropped where the shapes differ.</summary>
    Fill,
    /// <summary>All of both, distorted where the shapes differ.</summary>
    Stretch,
    /// <summary>Unscaled and centred.</summary>
    OneToOne,
}

/// <summary>How pictures reach a view.</summary>
public enum Route
{
    /// <summary>Through the GPU where it can present to the display, else as bitmaps.</summary>
    Auto,
    /// <summary>A swapchain.</summary>
    Gpu,
    /// <summary>A bitmap that the window system copies.</summary>
    Bitmap,
}

/// <summary>How pixels get from a sender to its receivers.</summary>
public enum Transport
{
    /// <summary>Shared textures on the same hardware adapter, else shared memory.</summary>
    Auto,
    /// <summary>Shared textures, for receivers that can use them.</summary>
    Gpu,
    /// <summary>Shared memory, at full size.</summary>
    Shm,
    /// <summary>Shared memory, shrunk to the largest size that a receiver displays.</summary>
    Thumbnail,
}

/// <summary>The bytes of one pixel, in memory order. Colour is sRGB, and alpha is straight.</summary>
public enum FrameFormat
{
    /// <summary>Red, green, blue, alpha.</summary>
    Rgba,
    /// <summary>Blue, green, red, alpha, as in GDI+'s Format32bppArgb and WPF's Bgra32.</summary>
    Bgra,
    /// <summary>Red, green, blue.</summary>
    Rgb,
    /// <summary>Blue, green, red.</summary>
    Bgr,
    /// <summary>Blue, green, red and a byte that is ignored.</summary>
    Bgrx,
    /// <summary>One grey level.</summary>
    Gray,
}
