// Runs the check that its argument names.

using System.Globalization;
using System.Runtime.CompilerServices;
using Framefan;

PhysicalSize two = new(2, 1);
var checks = new Dictionary<string, Action>
{
    ["frames_come_back_exactly"] = () =>
    {
        using var engine = new Engine(null);
        engine.Push([1, 2, 3, 99, 4, 5, 6], new(1, 2), FrameFormat.Bgr, stride: 4);
        using var reader = engine.OpenReader(new(1, 2));
        Reads(reader, 3, 2, 1, 255, 6, 5, 4, 255);
        engine.Blackout();
        Reads(reader, new byte[8]);
        Fails(() => engine.Push([1, 2, 3], two), Status.InvalidArgument, "needs 8 bytes");
        Fails(() => engine.OpenReader(new(-1, 1)), Status.InvalidArgument, "");
    },
    ["parameters_are_set_in_any_culture"] = () =>
    {
        CultureInfo.CurrentCulture = new("") { NumberFormat = { NumberDecimalSeparator = "," } };
        File.WriteAllText("Färbung.wgsl", "//@param tint: vec3f = 1, 0, 0\n@fragment fn main() -> @location(0) vec4f { return vec4f(frame.tint, 1.0); }");
        using var engine = new Engine("Färbung.wgsl", new() { Canvas = two, Settings = new Dictionary<string, string> { ["tint"] = "0,1,0" } });
        using var reader = engine.OpenReader(two);
        Reads(reader, 0, 255, 0, 255, 0, 255, 0, 255);
        engine.Set("tint", 0, 0, 1.5);
        Reads(reader, 0, 0, 255, 255, 0, 0, 255, 255);
        engine.Pause();
        Eventually(() => engine.GetStateJson().Contains("\"paused\": true"));
        Eventually(() => engine.Error is null);
    },
    ["shared_frames_last_until_the_sender_is_disposed"] = () =>
    {
        using var sending = new Engine(null);
        sending.Push([10, 200], two, FrameFormat.Gray);
        var sender = sending.Send("from .NET", Transport.Shm);
        Eventually(() => Engine.GetSendersJson().Contains("from .NET"));
        using var receiving = new Engine("share:from .NET", new() { Timing = Timing.Latest });
        using var reader = receiving.OpenReader(two);
        Reads(reader, 10, 10, 10, 255, 200, 200, 200, 255);
        sender.Dispose();
        Eventually(() => receiving.Error?.Status == Status.NoSignal);
    },
    ["a_show_runs_with_its_outputs"] = () =>
    {
        File.WriteAllText("show.toml", "version = 1\ncanvas = '64x36'\nclips.a.source = 'clock'\noutputs = [{ name = 'desk' }, { share = 'wall', source = 'testcard' }]");
        using var engine = new Engine("show.toml");
        var outputs = engine.OpenOutputs();
        Eventually(() => engine.GetStatsJson().Contains("\"desk\"") && Engine.GetSendersJson().Contains("wall"));
        Eventually(() => !outputs.Wait(TimeSpan.FromMilliseconds(10)));
        engine.Command("blackout", value: "true");
        Eventually(() => engine.GetStateJson().Contains("\"blackout\": true"));
        outputs.Dispose();
        Eventually(() => !engine.GetStatsJson().Contains("\"desk\"") && !Engine.GetSendersJson().Contains("wall"));
    },
    ["a_command_tells_its_outcome"] = () =>
    {
        File.WriteAllText("cues.toml", "version = 1\ncanvas = '64x36'\nclips = { a.source = 'clock', b.source = 'testcard' }\nlinks = [{ from = 'a', to = 'b', cue = 'go' }]");
        using var engine = new Engine("cues.toml");
        using var reader = engine.OpenReader(two);
        foreach (var expected in new[] { "\"applied\"", "\"refused\"" })
        {
            var command = engine.Submit("cue", "go");
            Eventually(() => engine.GetOutcomeJson(command).Contains(expected));
        }
    },
    ["mistakes_and_stale_handles_are_exceptions"] = () =>
    {
        Fails(() => new Engine("missing.png"), Status.Source, "missing.png");
        var engine = new Engine("clock", new() { Canvas = new(64, 36), Smoothing = Smoothing.Blend, Depth = 1 });
        Fails(() => engine.Cue("go"), Status.InvalidArgument, "no cue 'go'");
        Fails(() => engine.Glide("level", "1", TimeSpan.FromSeconds(-1)), Status.InvalidArgument, "over takes seconds");
        Fails(() => engine.Glide("level", "1", TimeSpan.FromSeconds(1)), Status.InvalidArgument, "no parameter 'level'");
        Fails(() => engine.Cue("a\0b"), Status.InvalidArgument, "zero character");
        Fails(() => engine.Attach(0x7777777), Status.Display, "no window 0x7777777");
        var reader = engine.OpenReader(two);
        Eventually(() => engine.GetStatsJson().Contains("\"smoothing\": {"));
        engine.Dispose();
        Fails(() => reader.TryRead(new byte[8], TimeSpan.Zero), Status.InvalidHandle, "no open reader");
        Throws<ObjectDisposedException>(() => engine.GetStatsJson());
        reader.Dispose();
        engine.Dispose();
    },
};
checks[args[0]]();

static void Reads(Reader reader, params byte[] expected)
{
    var rgba = new byte[expected.Length];
    Eventually(() => reader.TryRead(rgba, TimeSpan.FromMilliseconds(100)) && rgba.SequenceEqual(expected));
}

static void Eventually(Func<bool> condition, [CallerArgumentExpression(nameof(condition))] string text = "")
{
    if (!SpinWait.SpinUntil(condition, TimeSpan.FromMinutes(1))) throw new TimeoutException($"never {text}");
}

static void Fails(Action call, Status status, string text)
{
    var error = Throws<FramefanException>(call);
    if (error.Status != status || !error.Message.Contains(text)) throw new InvalidOperationException($"not {status} with '{text}'", error);
}

static T Throws<T>(Action call) where T : Exception
{
    try { call(); }
    catch (T error) { return error; }
    throw new InvalidOperationException($"no {typeof(T).Name}");
}
