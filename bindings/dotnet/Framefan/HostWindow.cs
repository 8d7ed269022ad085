using System.ComponentModel;
using System.Runtime.InteropServices;
using System.Runtime.Versioning;

namespace Framefan;

/// <summary>
/// A bare child window to attach a view to, for toolkits whose controls have no HWND. The mouse passes through it.
/// Use it from its parent's thread.
/// </summary>
[SupportedOSPlatform("windows")]
public sealed partial class HostWindow : IDisposable
{
    private const uint Child = 0x4000_0000, Disabled = 0x0800_0000, ClipSiblings = 0x0400_0000, ClipChildren = 0x0200_0000;
    private const uint Layered = 0x8_0000, ByAlpha = 2;
    private const uint NoActivate = 0x10, Show = 0x40, Hide = 0x80;

    /// <summary>Creates it hidden.</summary>
    /// <param name="parent">The window to put it in.</param>
    /// <param name="layered">Makes it visible above content that is composed, as WinUI's is.</param>
    public HostWindow(nint parent, bool layered = false)
    {
        Handle = CreateWindowExW(layered ? Layered : 0, "static", "", Child | Disabled | ClipSiblings | ClipChildren, 0, 0, 1, 1, parent, 0, 0, 0);
        if (Handle == 0) throw new Win32Exception();
        if (layered) SetLayeredWindowAttributes(Handle, 0, byte.MaxValue, ByAlpha);
    }

    /// <summary>Its HWND, or zero once it is disposed.</summary>
    public nint Handle { get; private set; }

    /// <summary>Lets the mouse pass through a child window that a toolkit made.</summary>
    public static void PassMouseThrough(nint window) => EnableWindow(window, 0);

    /// <summary>Puts it above its siblings, at an area of its parent that is given in scaled units.</summary>
    public void Place(double x, double y, double width, double height, double scale, bool visible)
    {
        int Pixels(double units) => (int)Math.Round(units * scale);
        SetWindowPos(Handle, 0, Pixels(x), Pixels(y), Pixels(width), Pixels(height), NoActivate | (visible ? Show : Hide));
    }

    /// <summary>Destroys it.</summary>
    public void Dispose()
    {
        if (Handle != 0) DestroyWindow(Handle);
        Handle = 0;
    }

    [LibraryImport("user32", SetLastError = true, StringMarshalling = StringMarshalling.Utf16)]
    private static partial nint CreateWindowExW(
        uint extendedStyle, string className, string title, uint style, int x, int y, int width, int height,
        nint parent, nint menu, nint instance, nint parameter);

    [LibraryImport("user32")] private static partial int SetLayeredWindowAttributes(nint window, uint key, byte alpha, uint flags);
    [LibraryImport("user32")] private static partial int SetWindowPos(nint window, nint after, int x, int y, int width, int height, uint flags);
    [LibraryImport("user32")] private static partial int EnableWindow(nint window, int enable);
    [LibraryImport("user32")] private static partial int DestroyWindow(nint window);
}
