def readJson(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}

// Nextflow writes a path into its own scripts with some characters unescaped. Such a file is staged from a copy in
// the work folder, which is made again when the file changes.
def stageable(path) {
    def unsafe = /[$*?{}\[\]`"]/
    if (path.isDirectory() || !(path.toUriString() =~ unsafe)) {
        return path
    }
    def key = [path.toUriString(), path.size(), path.lastModified()].join(' ').md5()
    def twin = workDir.resolve("inputs/${key}/${path.name.replaceAll(unsafe, '_')}")
    if (!twin.exists()) {
        twin.parent.mkdirs()
        path.copyTo(twin.resolveSibling('partial')).moveTo(twin)
    }
    return twin
}

def existing(parameter, value) {
    def path = file(value.toString(), glob: false)
    if (!path.exists()) {
        error("--${parameter} ${value}: no such file")
    }
    return path
}

// What a task gives to --model, and the file or folder to stage under that name.
def modelChoice(question, parameter, value) {
    def shipped = [contig: ['resmico'], bin: ['deepcheck'], score: ['evaldna', 'evaldna-no-n50']][question]
    return value in [null, 'default'] + shipped ? [value, []] : ["${question}_model".toString(), existing(parameter, value)]
}

// Whether a choice is a paper's method. Of single files, only ResMiCo's weights are a model.
def usesMethod(choice, method) {
    if (!choice[1]) {
        return choice[0].startsWith(method)
    }
    def card = choice[1].resolve('card.json')
    return choice[1].isDirectory() ? card.exists() && readJson(card).method == method : method == 'resmico'
}

def databaseFor(uses_deepcheck, given) {
    def database = given ?: (uses_deepcheck ? System.getenv('CHECKM2DB') : null)
    if (uses_deepcheck != (database as boolean)) {
        error("DeepCheck needs --database, or CHECKM2DB, and no other bin model takes it. See docs/deepcheck.md.")
    }
    return database ? existing('database', database) : []
}
