def readJson(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}

def existing(parameter, value) {
    def path = file(value.toString(), glob: false)
    if (!path.exists()) {
        error("--${parameter} ${value}: no such file")
    }
    return path
}

def oneOf(parameter, value, choices) {
    if (!(value in choices)) {
        error("--${parameter} ${value}: is not one of ${choices.join(', ')}")
    }
    return value
}

// What a task gives to --model, and the file or folder to stage under that name.
def contigModel(parameter, value) {
    return value in [null, 'default', 'resmico'] ? [value, []] : ['contig_model', existing(parameter, value)]
}

def binModel(parameter, value) {
    return value in [null, 'default', 'deepcheck'] ? [value, []] : ['bin_model', existing(parameter, value)]
}

def databaseFor(uses_deepcheck, given) {
    def database = given ?: (uses_deepcheck ? System.getenv('CHECKM2DB') : null)
    if (uses_deepcheck != (database as boolean)) {
        error("DeepCheck needs --database, or CHECKM2DB, and no other bin model takes it. See docs/deepcheck.md.")
    }
    return database ? existing('database', database) : []
}
