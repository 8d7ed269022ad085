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
    public bool TryRead(Span<byte> rgba, TimeSpan timeout)
    {
        var milliseconds = timeout == Timeout.InfiniteTimeSpan ? uint.MaxValue : (uint)Math.Clamp(timeout.TotalMilliseconds, 0, uint.MaxValue);
        var status = framefan_reader_read(handle, rgba, rgba.Length, milliseconds);
        if (status == Status.Timeout) return false;
        status.Check();
        return true;
    }
}
