using System.Globalization;
using static Framefan.Native;

namespace Framefan;

/// <summary>Plays one source on a render thread of its own. Every member may be used from any thread.</summary>
public sealed unsafe class Engine : IDisposable
{
    private readonly EngineHandle handle;

    /// <summary>Opens the GPU and the source, which can take seconds.</summary>
    /// <param name="source">Anything that <c>framefan show</c> takes. With null, the engine shows what you <see cref="Push"/>.</param>
    /// <param name="options">How to play it.</param>
    public Engine(string? source, EngineOptions? options = null)
    {
        if (!Environment.Is64BitProcess) throw new PlatformNotSupportedException("Framefan needs a 64-bit process.");
        options ??= new();
        using var texts = new Utf8Texts();
        nint[] settings = options.Settings?.Select(setting => texts.Lend($"{setting.Key}={setting.Value}")).ToArray() ?? [];
        fixed (nint* firstSetting = settings)
        {
            var native = new Native.EngineOptions
            {
                StructSize = sizeof(Native.EngineOptions),
                Source = texts.Lend(source),
                Adapter = texts.Lend(options.Adapter),
                Settings = firstSetting,
                SettingCount = settings.Length,
                Fps = options.Fps ?? 0,
                CanvasWidth = options.Canvas?.Width ?? 0,
                CanvasHeight = options.Canvas?.Height ?? 0,
                Smoothing = options.Smoothing,
                Depth = options.Depth ?? 0,
                Timing = options.Timing,
                Reserved = 0,
            };
            framefan_engine_create(&native, out handle).Check();
        }
    }

    /// <summary>Whether it has been disposed.</summary>
    public bool IsDisposed => handle.IsClosed;

    /// <summary>Why no new pictures are being made. The engine keeps its last one, and tries again by itself.</summary>
    public FramefanException? Error => framefan_engine_check(handle).ToException();

    /// <summary>Shows the picture in an HWND or an X11 window, until the view is disposed or collected.</summary>
    public View Attach(nint parent, ViewOptions? options = null)
    {
        options ??= new();
        using var texts = new Utf8Texts();
        var native = new Native.ViewOptions
        {
            StructSize = sizeof(Native.ViewOptions),
            Name = texts.Lend(options.Name),
            Parent = parent,
            Width = options.Size?.Width ?? 0,
            Height = options.Size?.Height ?? 0,
            Fit = options.Fit,
            Route = options.Route,
        };
        framefan_view_attach(handle, &native, out var view).Check();
        return new View(this, view);
    }

    /// <summary>Runs it as <c>framefan show</c> does: in a show file's outputs, which follow its edits, or else in windows.</summary>
    public ShowOutputs OpenOutputs(OutputsOptions? options = null)
    {
        options ??= new();
        using var texts = new Utf8Texts();
        nint[] monitors = options.Fullscreen?.Select(texts.Lend).ToArray() ?? [];
        fixed (nint* firstMonitor = monitors)
        {
            var native = new Native.OutputsOptions
            {
                StructSize = sizeof(Native.OutputsOptions),
                Fullscreen = firstMonitor,
                FullscreenCount = monitors.Length,
                Windows = options.Windows ?? 0,
                Width = options.Size?.Width ?? 0,
                Height = options.Size?.Height ?? 0,
                Fit = options.Fit,
                Route = options.Route,
                Hud = options.Hud ? 1 : 0,
            };
            framefan_outputs_open(handle, &native, out var outputs).Check();
            return new ShowOutputs(this, outputs);
        }
    }

    /// <summary>Offers the picture to other processes as the source <c>share:NAME</c>.</summary>
    public Sender Send(string name, Transport transport = Transport.Auto)
    {
        using var texts = new Utf8Texts();
        framefan_sender_start(handle, texts.Lend(name), transport, out var sender).Check();
        return new Sender(this, sender);
    }

    /// <summary>Starts keeping the newest picture, fitted into <paramref name="size"/>.</summary>
    public Reader OpenReader(PhysicalSize size)
    {
        framefan_reader_open(handle, size.Width, size.Height, out var reader).Check();
        return new Reader(this, reader);
    }

    /// <summary>Shows a copy of a frame whose rows run from the top, <paramref name="stride"/> bytes apart or else unpadded.</summary>
    public void Push(ReadOnlySpan<byte> pixels, PhysicalSize size, FrameFormat format = FrameFormat.Rgba, int stride = 0)
    {
        fixed (byte* first = pixels)
        {
            var frame = new Frame
            {
                StructSize = sizeof(Frame),
                Pixels = first,
                Length = pixels.Length,
                Width = size.Width,
                Height = size.Height,
                Stride = stride,
                Format = format,
            };
            framefan_engine_push(handle, &frame).Check();
        }
    }

    /// <summary>Sets a parameter of a shader or a show from text, such as <c>#ff8000</c>.</summary>
    public void Set(string name, string value)
    {
        using var texts = new Utf8Texts();
        framefan_engine_set(handle, texts.Lend(name), texts.Lend(value)).Check();
    }

    /// <summary>Sets a parameter to a number or a vector.</summary>
    public void Set(string name, params double[] value) =>
        Set(name, string.Join(',', value.Select(part => part.ToString(CultureInfo.InvariantCulture))));

    /// <summary>Glides a parameter to a value. The easing is <c>linear</c>, <c>in</c>, <c>out</c> or <c>in-out</c>.</summary>
    public void Glide(string name, string value, TimeSpan over, string ease = "in-out")
    {
        using var texts = new Utf8Texts();
        framefan_engine_glide(handle, texts.Lend(name), texts.Lend(value), over.TotalSeconds, texts.Lend(ease)).Check();
    }

    /// <summary>Fires a cue of a show.</summary>
    public void Cue(string name)
    {
        using var texts = new Utf8Texts();
        framefan_engine_cue(handle, texts.Lend(name)).Check();
    }

    /// <summary>Stops or resumes the show's time.</summary>
    public void Pause(bool paused = true) => framefan_engine_pause(handle, paused ? 1 : 0).Check();

    /// <summary>Turns every output black, or brings the picture back.</summary>
    public void Blackout(bool black = true) => framefan_engine_blackout(handle, black ? 1 : 0).Check();

    /// <summary>Sends any command by the name that the HTTP API knows it by. For <c>blackout</c>, <c>freeze</c>, <c>record</c> and <c>stream</c>, the name may be an output's.</summary>
    public void Command(string command, string? name = null, string? value = null)
    {
        using var texts = new Utf8Texts();
        framefan_engine_command(handle, texts.Lend(command), texts.Lend(name), texts.Lend(value)).Check();
    }

    /// <summary>As <see cref="Command"/>, and gives the command's number for <see cref="GetOutcomeJson"/>.</summary>
    public ulong Submit(string command, string? name = null, string? value = null)
    {
        using var texts = new Utf8Texts();
        framefan_engine_submit(handle, texts.Lend(command), texts.Lend(name), texts.Lend(value), out var id).Check();
        return id;
    }

    /// <summary>Whether a command is applied, waits or is refused, and why. It waits for the command to be looked at.</summary>
    public string GetOutcomeJson(ulong command, uint timeoutMilliseconds = 2000) =>
        TakeJson(framefan_engine_outcome(handle, command, timeoutMilliseconds, out var json), json);

    /// <summary>The JSON that <c>framefan show --stats</c> writes.</summary>
    public string GetStatsJson() => TakeJson(framefan_engine_stats(handle, out var json), json);

    /// <summary>Forgets the statistics so far, as after a warm-up.</summary>
    public void RestartStats() => framefan_engine_restart_stats(handle).Check();

    /// <summary>The engine's state as JSON, with its parameters, cues and health.</summary>
    public string GetStateJson() => TakeJson(framefan_engine_state(handle, out var json), json);

    /// <summary>This user's live senders, as a JSON array.</summary>
    public static string GetSendersJson() => TakeJson(framefan_senders(out var json), json);

    /// <summary>Stops it, and closes its views, senders, readers and outputs.</summary>
    public void Dispose() => handle.Dispose();
}
