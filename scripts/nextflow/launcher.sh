#!/usr/bin/env bash
# Starts Nextflow from its jars. Set-up copies this file into the environment's bin folder as nextflow-VERSION.
set -euo pipefail

launcher=$(readlink -f "$0")
jars="$(dirname "$launcher")/../share/$(basename "$launcher")"

opens=()
for package in java.lang java.io java.nio java.net java.util java.util.regex java.util.concurrent.locks \
    java.util.concurrent.atomic java.nio.file.spi sun.nio.ch sun.nio.fs jdk.internal.misc jdk.internal.vm \
    sun.net.www.protocol.{http,https,ftp,file}; do
    opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

# In the C locale, Java cannot open a file whose name has an accent.
[[ $(locale charmap 2>/dev/null) == UTF-8 ]] || export LC_ALL=C.UTF-8
export NXF_HOME=${NXF_HOME:-$HOME/.nextflow} NXF_CLI="nextflow $*" NXF_DISABLE_CHECK_LATEST=true
# Without these, Java 24 and later warn about Nextflow's libraries on every run.
permissions=(--enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow)
exec java -Dfile.encoding=UTF-8 -XX:+TieredCompilation -XX:TieredStopAtLevel=1 "${opens[@]}" "${permissions[@]}" \
    -cp "$jars/*" nextflow.cli.Launcher "$@"
