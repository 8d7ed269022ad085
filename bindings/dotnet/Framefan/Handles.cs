using System.Runtime.InteropServices;

namespace Framefan;

internal abstract class Handle() : SafeHandle(0, ownsHandle: true)
{
    public override bool IsInvalid => handle == 0;

    // It fails only if the engine has closed the handle already.
    protected override bool ReleaseHandle() => Release(handle) is Status.Ok or Status.InvalidHandle;

    protected abstract Status Release(nint value);
}

internal sealed class EngineHandle : Handle
{
    protected override Status Release(nint value) => Native.framefan_engine_destroy(value);
}

internal sealed class ViewHandle : Handle
{
    protected override Status Release(nint value) => Native.framefan_view_detach(value);
}

internal sealed class SenderHandle : Handle
{
    protected override Status Release(nint value) => Native.framefan_sender_stop(value);
}

internal sealed class ReaderHandle : Handle
{
    protected override Status Release(nint value) => Native.framefan_reader_close(value);
}

internal sealed class OutputsHandle : Handle
{
    protected override Status Release(nint value) => Native.framefan_outputs_close(value);
}
