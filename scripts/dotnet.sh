# shellcheck shell=bash
# Builds the .NET bindings on Linux, for Windows too, with no use of NuGet's servers. Source it after wine.sh.

DOTNET_BUILD=$TARGET/dotnet
WINDOWS_DOTNET=$TOOLS/dotnet-windows/dotnet

need_dotnet() {
  need_conda_packages "$TOOLS/dotnet" dotnet-sdk=10.0.100
  need_conda_packages "$TOOLS/dotnet-windows" --platform win-64 dotnet-sdk=10.0.100 dotnet-desktop=10.0.0
  PATH=$TOOLS/dotnet/lib/dotnet:$PATH
  export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1
  export DOTNET_CLI_HOME=$TOOLS/dotnet/home DOTNET_GENERATE_ASPNET_CERTIFICATE=0
}

# Builds and packs around the given native libraries, then builds a program from the package.
build_dotnet() {
  local native=$DOTNET_BUILD/native packages=$DOTNET_BUILD/package/debug
  # NuGet would keep the last package of the same version.
  export NUGET_PACKAGES=$DOTNET_BUILD/restored
  rm -rf "$NUGET_PACKAGES" "$packages"
  mkdir -p "$native" "$packages"
  cp -p "$@" "$native"
  # As a flag, this SDK passes the property on in a form that MSBuild refuses.
  export ArtifactsPath=$DOTNET_BUILD
  local flags=(--configuration Debug --verbosity quiet -maxcpucount:1 -p:UseAppHost=false -p:NuGetAudit=false
    -p:RestoreSources="$packages" -p:FramefanNativeDir="$native" -p:NetCoreTargetingPackRoot="$WINDOWS_DOTNET/packs")
  dotnet build bindings/dotnet/Framefan.slnx "${flags[@]}"
  dotnet pack bindings/dotnet/Framefan.slnx --no-build "${flags[@]}"
  dotnet build bindings/tests/dotnet/LibraryChecks "${flags[@]}"
}
