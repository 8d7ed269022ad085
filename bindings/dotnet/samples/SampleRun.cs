using System.Globalization;
using System.IO;

namespace Framefan.Samples;

/// <summary>What the samples have in common: the flags, the layout and the statistics.</summary>
internal sealed class SampleRun
{
    private const string Usage =
        "SOURCE [--windows N] [--size WxH] [--canvas WxH] [--fps HZ] [--duration S] [--warmup S] [--stats FILE.json]";

    private readonly int count;
    private readonly double? duration;
    private readonly double warmup;
    private readonly string? statsFile;
    private string? stats;

    private SampleRun(string[] args)
    {
        if (args.Length % 2 == 0) throw new FormatException("give a source, and a value for each flag");
        var flags = args[1..].Chunk(2).ToDictionary(pair => pair[0], pair => pair[1]);
        string? Text(string flag) => flags.Remove(flag, out var text) ? text : null;
        double? Number(string flag) => Text(flag) is { } text ? double.Parse(text, NumberStyles.AllowDecimalPoint, CultureInfo.InvariantCulture) : null;

        count = (int)(Number("--windows") ?? 4);
        Size = ParseSize(Text("--size")) ?? new(480, 270);
        (duration, statsFile) = (Number("--duration"), Text("--stats"));
        warmup = Number("--warmup") ?? Math.Min(1, duration / 5 ?? 1);
        var options = new EngineOptions { Canvas = ParseSize(Text("--canvas")), Fps = Number("--fps") };
        if (flags.Count > 0) throw new FormatException($"{flags.Keys.First()} is not a flag");
        if (count is < 1 or > 256) throw new FormatException("--windows must be 1 to 256");
        Engine = new Engine(args[0], options);
    }

    public Engine Engine { get; }

    /// <summary>Of each view.</summary>
    public PhysicalSize Size { get; }

    /// <summary>Runs <paramref name="show"/>, writes the statistics and gives the exit status.</summary>
    public static int Play(string[] args, Action<SampleRun> show)
    {
        try
        {
            var run = new SampleRun(args);
            using (run.Engine)
            {
                show(run);
                run.End();
            }
            if (run.statsFile is { } file) File.WriteAllText(file, run.stats + "\n");
            return 0;
        }
        catch (Exception error) when (error is FormatException or ArgumentException)
        {
            Console.Error.WriteLine($"error: {error.Message}\nusage: {Usage}");
            return 2;
        }
        catch (Exception error) when (error is FramefanException or IOException or UnauthorizedAccessException)
        {
            Console.Error.WriteLine($"error: {error.Message}");
            return 1;
        }
    }

    /// <summary>The window's size and each view's corner, in pixels. Views overlap only if they cannot all fit.</summary>
    public (PhysicalSize Window, (int X, int Y)[] Corners) Layout(int screenWidth, int screenHeight)
    {
        var fit = screenWidth / Size.Width * (screenHeight / Size.Height) >= count;
        var columns = fit ? Math.Min(count, screenWidth / Size.Width) : (int)Math.Ceiling(Math.Sqrt(count));
        var rows = (count + columns - 1) / columns;
        var across = Math.Clamp((screenWidth - Size.Width) / Math.Max(1, columns - 1), 0, Size.Width);
        var down = Math.Clamp((screenHeight - Size.Height) / Math.Max(1, rows - 1), 0, Size.Height);
        var corners = Enumerable.Range(0, count).Select(index => (index % columns * across, index / columns * down));
        return (new(Size.Width + (columns - 1) * across, Size.Height + (rows - 1) * down), [.. corners]);
    }

    /// <summary>Starts the clock. Call it on the UI thread, once the window is shown.</summary>
    public async void Begin(Action close)
    {
        var over = Task.Delay(duration is { } seconds ? TimeSpan.FromSeconds(seconds) : Timeout.InfiniteTimeSpan);
        await Task.WhenAny(over, Task.Delay(TimeSpan.FromSeconds(warmup)));
        if (stats is null && !over.IsCompleted) Engine.RestartStats();
        await over;
        End();
        close();
    }

    /// <summary>Takes the statistics. Call it before the views go.</summary>
    public void End() => stats ??= Engine.GetStatsJson();

    private static PhysicalSize? ParseSize(string? text) => text?.Split('x', 'X') switch
    {
        null => null,
        [var across, var down] when int.TryParse(across, out var width) && int.TryParse(down, out var height)
            && width is >= 1 and <= 16384 && height is >= 1 and <= 16384 => new(width, height),
        _ => throw new FormatException($"'{text}' is not a size; write it like 960x540"),
    };
}
