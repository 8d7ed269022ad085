using System.Runtime.InteropServices;

namespace Framefan;

/// <summary>The C ABI, as framefan.h declares it. Its handles fit a pointer in a 64-bit process only.</summary>
internal static unsafe partial class Native
{
    private const string Library = "framefan_c";

    internal struct EngineOptions
    {
        public nint StructSize, Source, Adapter;
        public nint* Settings;
        public nint SettingCount;
        public double Fps;
        public int CanvasWidth, CanvasHeight;
        public Smoothing Smoothing;
        public int Depth;
        public Timing Timing;
        public int Reserved;
    }

    internal struct ViewOptions
    {
        public nint StructSize, Name;
        public long Parent;
        public int Width, Height;
        public Fit Fit;
        public Route Route;
    }

    internal struct OutputsOptions
    {
        public nint StructSize;
        public nint* Fullscreen;
        public nint FullscreenCount;
        public int Windows, Width, Height;
        public Fit Fit;
        public Route Route;
        public int Hud;
    }

    internal struct Frame
    {
        public nint StructSize;
        public byte* Pixels;
        public nint Length;
        public int Width, Height, Stride;
        public FrameFormat Format;
    }

    [LibraryImport(Library)] internal static partial nint framefan_last_error();
    [LibraryImport(Library)] internal static partial void framefan_text_free(nint text);

    [LibraryImport(Library)] internal static partial Status framefan_engine_create(EngineOptions* options, out EngineHandle engine);
    [LibraryImport(Library)] internal static partial Status framefan_engine_destroy(nint engine);
    [LibraryImport(Library)] internal static partial Status framefan_engine_push(EngineHandle engine, Frame* frame);
    [LibraryImport(Library)] internal static partial Status framefan_engine_set(EngineHandle engine, nint name, nint value);
    [LibraryImport(Library)] internal static partial Status framefan_engine_glide(EngineHandle engine, nint name, nint value, double seconds, nint ease);
    [LibraryImport(Library)] internal static partial Status framefan_engine_cue(EngineHandle engine, nint name);
    [LibraryImport(Library)] internal static partial Status framefan_engine_pause(EngineHandle engine, int paused);
    [LibraryImport(Library)] internal static partial Status framefan_engine_blackout(EngineHandle engine, int black);
    [LibraryImport(Library)] internal static partial Status framefan_engine_submit(EngineHandle engine, nint command, nint name, nint value, out ulong id);
    [LibraryImport(Library)] internal static partial Status framefan_engine_outcome(EngineHandle engine, ulong id, uint timeoutMilliseconds, out nint json);
    [LibraryImport(Library)] internal static partial Status framefan_engine_command(EngineHandle engine, nint command, nint name, nint value);
    [LibraryImport(Library)] internal static partial Status framefan_engine_check(EngineHandle engine);
    [LibraryImport(Library)] internal static partial Status framefan_engine_stats(EngineHandle engine, out nint json);
    [LibraryImport(Library)] internal static partial Status framefan_engine_restart_stats(EngineHandle engine);
    [LibraryImport(Library)] internal static partial Status framefan_engine_state(EngineHandle engine, out nint json);

    [LibraryImport(Library)] internal static partial Status framefan_view_attach(EngineHandle engine, ViewOptions* options, out ViewHandle view);
    [LibraryImport(Library)] internal static partial Status framefan_view_resize(ViewHandle view, int width, int height);
    [LibraryImport(Library)] internal static partial Status framefan_view_size(ViewHandle view, out int width, out int height);
    [LibraryImport(Library)] internal static partial Status framefan_view_detach(nint view);

    [LibraryImport(Library)] internal static partial Status framefan_outputs_open(EngineHandle engine, OutputsOptions* options, out OutputsHandle outputs);
    [LibraryImport(Library)] internal static partial Status framefan_outputs_wait(OutputsHandle outputs, uint timeoutMs);
    [LibraryImport(Library)] internal static partial Status framefan_outputs_close(nint outputs);

    [LibraryImport(Library)] internal static partial Status framefan_sender_start(EngineHandle engine, nint name, Transport transport, out SenderHandle sender);
    [LibraryImport(Library)] internal static partial Status framefan_sender_stop(nint sender);
    [LibraryImport(Library)] internal static partial Status framefan_senders(out nint json);

    [LibraryImport(Library)] internal static partial Status framefan_reader_open(EngineHandle engine, int width, int height, out ReaderHandle reader);
    [LibraryImport(Library)] internal static partial Status framefan_reader_read(ReaderHandle reader, Span<byte> rgba, nint length, uint timeoutMs);
    [LibraryImport(Library)] internal static partial Status framefan_reader_close(nint reader);

    internal static FramefanException? ToException(this Status status) =>
        status == Status.Ok ? null : new(status, Marshal.PtrToStringUTF8(framefan_last_error()) ?? "");

    internal static uint Milliseconds(TimeSpan timeout) =>
        timeout == Timeout.InfiniteTimeSpan ? uint.MaxValue : (uint)Math.Clamp(timeout.TotalMilliseconds, 0, uint.MaxValue);

    /// <summary>False for a time-out.</summary>
    internal static bool CameInTime(this Status status)
    {
        if (status != Status.Timeout) status.Check();
        return status == Status.Ok;
    }

    internal static void Check(this Status status)
    {
        if (status.ToException() is { } failure) throw failure;
    }

    /// <summary>Copies and frees the JSON that a call gave.</summary>
    internal static string TakeJson(Status status, nint json)
    {
        status.Check();
        try { return Marshal.PtrToStringUTF8(json) ?? ""; }
        finally { framefan_text_free(json); }
    }
}
