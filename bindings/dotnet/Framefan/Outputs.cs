using static Framefan.Native;

namespace Framefan;

/// <summary>A place that an engine's picture goes to, until this or the engine is disposed.</summary>
public abstract class Output : IDisposable
{
    private readonly Handle handle;

    private protected Output(Engine engine, Handle handle) => (Engine, this.handle) = (engine, handle);

    /// <summary>The engine, which this keeps from being collected.</summary>
    public Engine Engine { get; }

    /// <summary>Takes it from the engine, which waits for a frame.</summary>
    public void Dispose() => handle.Dispose();
}

/// <summary>The picture in a native window. See <see cref="Engine.Attach"/>.</summary>
public sealed class View : Output
{
    private readonly ViewHandle handle;

    internal View(Engine engine, ViewHandle handle) : base(engine, handle) => this.handle = handle;

    /// <summary>Its present size. It throws <see cref="FramefanException"/> once the parent is destroyed.</summary>
    public PhysicalSize Size
    {
        get
        {
            framefan_view_size(handle, out var width, out var height).Check();
            return new(width, height);
        }
    }

    /// <summary>Gives it a fixed size or, with null, makes it follow its parent.</summary>
    public void Resize(PhysicalSize? size) => framefan_view_resize(handle, size?.Width ?? 0, size?.Height ?? 0).Check();
}

/// <summary>Offers the picture to other processes. See <see cref="Engine.Send"/>.</summary>
public sealed class Sender : Output
{
    internal Sender(Engine engine, SenderHandle handle) : base(engine, handle) { }
}

/// <summary>Brings pictures into memory. See <see cref="Engine.OpenReader"/>.</summary>
public sealed class Reader : Output
{
    private readonly ReaderHandle handle;

    internal Reader(Engine engine, ReaderHandle handle) : base(engine, handle) => this.handle = handle;

    /// <summary>Writes the newest unread picture as unpadded RGBA, or returns false if none comes in time.</summary>
    public bool TryRead(Span<byte> rgba, TimeSpan timeout) =>
        framefan_reader_read(handle, rgba, rgba.Length, Milliseconds(timeout)).CameInTime();
}

/// <summary>The engine's own windows, monitors and senders. See <see cref="Engine.OpenOutputs"/>.</summary>
public sealed class ShowOutputs : Output
{
    private readonly OutputsHandle handle;

    internal ShowOutputs(Engine engine, OutputsHandle handle) : base(engine, handle) => this.handle = handle;

    /// <summary>Waits until the user ends the show, or returns false if that is still running after <paramref name="timeout"/>.</summary>
    public bool Wait(TimeSpan timeout)
    {
        // In slices, since a handle that is in a call cannot be disposed.
        var clock = System.Diagnostics.Stopwatch.StartNew();
        while (true)
        {
            var left = timeout == Timeout.InfiniteTimeSpan ? uint.MaxValue : Milliseconds(TimeSpan.FromTicks(Math.Max(0, (timeout - clock.Elapsed).Ticks)));
            if (handle.IsClosed || framefan_outputs_wait(handle, Math.Min(left, 100)).CameInTime()) return true;
            if (left == 0) return false;
        }
    }
}
