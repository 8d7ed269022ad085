using System.Runtime.InteropServices;

namespace Framefan;

/// <summary>Lends strings to one native call.</summary>
internal sealed class Utf8Texts : IDisposable
{
    private readonly List<nint> lent = [];

    public nint Lend(string? text)
    {
        // C would see only the part before it.
        if (text?.Contains('\0') == true) throw new FramefanException(Status.InvalidArgument, "the text contains a zero character");
        lent.Add(Marshal.StringToCoTaskMemUTF8(text));
        return lent[^1];
    }

    public void Dispose() => lent.ForEach(Marshal.FreeCoTaskMem);
}
