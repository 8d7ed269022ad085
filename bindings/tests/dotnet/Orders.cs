using System.Globalization;

namespace Framefan.Tests;

/// <summary>The half of a test host that is the same for every toolkit. host.py describes the orders.</summary>
internal abstract class Orders
{
    protected Engine Engine { get; private set; } = new(null);

    protected abstract double Scale { get; }

    private int Outputs => System.Text.Json.Nodes.JsonNode.Parse(Engine.GetStatsJson())!["outputs"]!.AsArray().Count;

    protected abstract void AddPanel(PhysicalSize? size);

    protected abstract void ClosePanel();

    protected abstract void ResizeWindow(PhysicalSize size);

    protected abstract nint Handle { get; }

    /// <summary>Carries out orders until the input ends. Call it on the UI thread.</summary>
    protected async void Obey(Action exit)
    {
        var next = Task.Run(Console.ReadLine);
        while (await next is { } line)
        {
            Console.WriteLine($"ok {await CarryOut(line.Split(' '))}");
            next = Task.Run(Console.ReadLine);
            // Waiting on a task would let the toolkit handle some messages.
            if (line == "block") for (Thread.Sleep(2000); !next.IsCompleted;) Thread.Sleep(10);
        }
        exit();
    }

    private async Task<object?> CarryOut(string[] words)
    {
        switch (words)
        {
            case ["scale"]: return Scale.ToString(CultureInfo.InvariantCulture);
            case ["outputs"]: return Outputs;
            case ["orphan"]: return await Orphan();
            case ["open"]: AddPanel(null); break;
            case ["open", var width, var height]: AddPanel(new(int.Parse(width), int.Parse(height))); break;
            case ["close"]: ClosePanel(); break;
            case ["resize", var width, var height]: ResizeWindow(new(int.Parse(width), int.Parse(height))); break;
            case ["rounds", var count]: await Rounds(int.Parse(count)); break;
            case ["block"]: break;
            case ["play", var source]:
                Engine.Dispose();
                Engine = new(source);
                break;
            default: throw new FormatException($"'{words[0]}' is not an order");
        }
        return null;
    }

    private async Task<Status> Orphan()
    {
        var parent = new HostWindow(Handle);
        using var view = Engine.Attach(parent.Handle);
        parent.Dispose();
        try
        {
            while (view.Size.Width > 0) await Task.Delay(1);
            return Status.Ok;
        }
        catch (FramefanException error)
        {
            return error.Status;
        }
    }

    private async Task Rounds(int count)
    {
        for (var round = 0; round < count; round++)
        {
            AddPanel(new(64, 36));
            while (Outputs == 0) await Task.Delay(1);
            ClosePanel();
            while (Outputs > 0) await Task.Delay(1);
        }
    }
}
