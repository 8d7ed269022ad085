namespace Framefan;

/// <summary>How an <see cref="Engine"/> plays its source.</summary>
public sealed record EngineOptions
{
    /// <summary>The size to draw at. The default is the source's own.</summary>
    public PhysicalSize? Canvas { get; init; }

    /// <summary>Caps the frame rate, at 1 to 1000. The default is the display's or the source's.</summary>
    public double? Fps { get; init; }

    /// <summary>How missing frames are generated. Pushed frames need a <see cref="Canvas"/> for it.</summary>
    public Smoothing Smoothing { get; init; }

    /// <summary>The frames that smoothing prepares ahead, 1 to 3. The default is 2.</summary>
    public int? Depth { get; init; }

    /// <summary>When shared frames are shown.</summary>
    public Timing Timing { get; init; }

    /// <summary>The GPU, by its index or part of its name. The default is the best one.</summary>
    public string? Adapter { get; init; }

    /// <summary>Parameters, or sources for image inputs, by name.</summary>
    public IReadOnlyDictionary<string, string>? Settings { get; init; }
}

/// <summary>How a <see cref="View"/> looks.</summary>
public sealed record ViewOptions
{
    /// <summary>A fixed size. By default the view fills its parent, and follows its size.</summary>
    public PhysicalSize? Size { get; init; }

    /// <summary>How the picture is laid into it.</summary>
    public Fit Fit { get; init; }

    /// <summary>How pictures reach it.</summary>
    public Route Route { get; init; }

    /// <summary>Its name in the statistics.</summary>
    public string? Name { get; init; }
}

/// <summary>Which outputs to open. By default: a show file's, and else one window.</summary>
public sealed record OutputsOptions
{
    /// <summary>Opens so many windows, in place of a show file's outputs.</summary>
    public int? Windows { get; init; }

    /// <summary>Monitors to fill as well, each by its name or its index.</summary>
    public IReadOnlyList<string>? Fullscreen { get; init; }

    /// <summary>The size of windows that have none. The default is the canvas's, shrunk until all fit.</summary>
    public PhysicalSize? Size { get; init; }

    /// <summary>How the picture is laid into the outputs that are not a show file's.</summary>
    public Fit Fit { get; init; }

    /// <summary>How pictures reach the windows.</summary>
    public Route Route { get; init; }

    /// <summary>Shows the statistics in every window.</summary>
    public bool Hud { get; init; }
}
