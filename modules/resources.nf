// What a task asks for: a fixed part and a part for the size of its input, with room above the measured use
// (docs/benchmarks.md), and twice that on each retry. `resourceLimits` caps both.
def memoryFor(fixed_mb, bytes, attempt) {
    return 1.MB * Math.ceil((fixed_mb + bytes / 1e6) * 2 ** (attempt - 1))
}

def timeFor(seconds, attempt) {
    return 1.min * Math.ceil((20 + seconds / 60) * 2 ** (attempt - 1))
}

def bytesIn(files) {
    return files.collect { path -> path.size() }.sum(0)
}
