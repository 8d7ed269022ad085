namespace Framefan;

/// <summary>What failed. The numbers are those of the C ABI, and never change.</summary>
public enum Status
{
    /// <summary>Nothing did.</summary>
    Ok,
    /// <summary>An argument is malformed, unknown or past a limit.</summary>
    InvalidArgument,
    /// <summary>The object was closed with its engine.</summary>
    InvalidHandle,
    /// <summary>No adapter fits, or the GPU failed.</summary>
    Gpu,
    /// <summary>The window or its display cannot be used, or is gone.</summary>
    Display,
    /// <summary>The source cannot be opened or drawn.</summary>
    Source,
    /// <summary>The operating system refused memory, a thread or a file.</summary>
    System,
    /// <summary>A sender's name is in use, or the other process cannot be understood.</summary>
    Sharing,
    /// <summary>A live source is sending nothing.</summary>
    NoSignal,
    /// <summary>No new picture came in time.</summary>
    Timeout,
    /// <summary>A fault in Framefan.</summary>
    Internal,
}

/// <summary>A failure, with a message that names the cause and, where there is one, the remedy.</summary>
public sealed class FramefanException(Status status, string message) : Exception(message)
{
    /// <summary>What failed.</summary>
    public Status Status { get; } = status;
}
