include { readJson } from './files'

// The strict parser leaves every value as text, and 'false' is true to Groovy.
def isTrue(value) {
    return value.toString().toBoolean()
}

def schema() {
    return readJson(projectDir.resolve('nextflow_schema.json')).properties
}

def helpText(usage, script) {
    def lines = schema()
        .findAll { _name, rule -> !rule.hidden && (rule.script ?: script) == script }
        .collect { name, rule ->
            def choices = rule['enum'] ? " One of ${rule['enum'].join(', ')}." : ''
            "  --${name.padRight(18)}${rule.description}${choices}${rule['default'] ? " [${rule['default']}]" : ''}"
        }
    return ([usage, ''] + lines).join('\n')
}

def bare(name) {
    return name.toLowerCase().replaceAll('[-_]', '')
}

def faultOf(name, value, rules) {
    def rule = rules[name]
    def text = value.toString()
    if (!rule) {
        def letters = bare(name).toList()
        def meant = rules.keySet().find { known ->
            def others = bare(known).toList()
            (letters - others).size() + (others - letters).size() <= 1 && (letters.size() - others.size()).abs() <= 1
        }
        return "--${name}: is no parameter of this pipeline.${meant ? " Is --${meant} meant?" : ''}"
    }
    if (value == null) {
        return null
    }
    if (rule.type == 'boolean') {
        return text.toLowerCase() in ['true', 'false'] ? null : "--${name} ${text}: must be true or false"
    }
    if (text == 'true') {
        return "--${name}: needs a value"
    }
    if (rule.type == 'integer' && !(text.isLong() && text.toLong() >= (rule.minimum ?: 0))) {
        return "--${name} ${text}: must be a whole number, ${rule.minimum ?: 0} or more"
    }
    return rule['enum'] && !(text in rule['enum']) ? "--${name} ${text}: is not one of ${rule['enum'].join(', ')}" : null
}

// Every unknown or mistyped parameter, a line each.
def parameterFaults(given) {
    def rules = schema()
    return given.collect { name, value -> faultOf(name, value, rules) }.findAll().join('\n')
}

def isBuilt(image) {
    if (workflow.containerEngine in ['apptainer', 'singularity']) {
        return image.contains('://') || file(image, glob: false).exists()
    }
    // Only a local name is looked for: the engine itself fetches any other.
    return !image.startsWith('localhost/') || [workflow.containerEngine, 'image', 'inspect', '--format', '{{.Id}}', image].execute().waitFor() == 0
}

// What the chosen profiles lack, if anything. No image is published, so each must have been built.
def setupFault(given) {
    def profiles = workflow.profile.tokenize(',')
    def images = [container: given.container] + ('gpu' in profiles ? [gpu_container: given.gpu_container] : [:])
    if ('awsbatch' in profiles) {
        def is_local = images.values().any { image -> image.startsWith('localhost/') }
        return given.queue && !is_local ? null : "AWS Batch needs --queue, and --${images.keySet().join(' and --')} in a registry that it can reach."
    }
    def unbuilt = workflow.containerEngine ? images.find { _name, image -> !isBuilt(image.toString()) } : null
    return unbuilt ? "--${unbuilt.key} ${unbuilt.value}: no such image. docs/clusters.md says how to build it for ${workflow.containerEngine}." : null
}
