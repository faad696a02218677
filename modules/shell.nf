// One shell word that stands for the text itself, whatever a user typed.
def shellQuote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}
