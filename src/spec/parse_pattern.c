/* Patterns: choices, sequences, repetitions and sets of bytes, as in ABNF. */
#include "spec/parser.h"

/* RFC 5234 B.1. Each set is pairs of a first and a last byte. */
static const struct {
    const char *name;
    uint8_t ranges[6];
    size_t size;
} core_sets[] = {
    {"ALPHA", {'A', 'Z', 'a', 'z'}, 4},
    {"DIGIT", {'0', '9'}, 2},
    {"HEXDIG", {'0', '9', 'A', 'F', 'a', 'f'}, 6},
    {"SP", {' ', ' '}, 2},
    {"HTAB", {'\t', '\t'}, 2},
    {"WSP", {' ', ' ', '\t', '\t'}, 4},
    {"CR", {'\r', '\r'}, 2},
    {"LF", {'\n', '\n'}, 2},
    {"DQUOTE", {'"', '"'}, 2},
    {"VCHAR", {0x21, 0x7e}, 2},
    {"CTL", {0x00, 0x1f, 0x7f, 0x7f}, 4},
    {"CHAR", {0x01, 0x7f}, 2},
    {"OCTET", {0x00, 0xff}, 2},
};

static Grammar *grammar_new(Parser *parser, GrammarKind kind) {
    Grammar *grammar = ARENA_NEW(parser->arena, Grammar);
    grammar->kind = kind;
    return grammar;
}

static Grammar *grammar_with(Parser *parser, Grammar *grammar, const Grammar *part) {
    ARRAY_PUSH(parser->arena, &grammar->parts, part);
    grammar->height = size_max(grammar->height, part->height + 1);
    if (grammar->height > MAX_HEIGHT)
        parser_fail(parser, parser->previous, "use fewer patterns inside one another",
                    "this pattern is nested deeper than the limit of %d", MAX_HEIGHT);
    return grammar;
}

static void add_range(Grammar *set, unsigned first, unsigned last) {
    for (unsigned byte = first; byte <= last; byte++)
        grammar_add_byte(set, byte);
}

static void add_byte(Grammar *set, uint8_t byte, bool folded) {
    grammar_add_byte(set, byte);
    if (folded && ascii_is_letter(byte))
        grammar_add_byte(set, byte ^ 0x20U);
}

static const Grammar *grammar_of_string(Parser *parser, Bytes text, bool folded) {
    Grammar *sequence = grammar_new(parser, GRAMMAR_SEQUENCE);
    for (size_t i = 0; i < size_min(text.size, MAX_PATTERN_STATES); i++) {
        Grammar *set = grammar_new(parser, GRAMMAR_SET);
        add_byte(set, text.data[i], folded);
        grammar_with(parser, sequence, set);
    }
    return sequence;
}

static void add_core_pattern(Parser *parser, const char *name, const Grammar *grammar) {
    parser_add_global(parser, (Token){.text = bytes_of(name)}, GLOBAL_PATTERN)->grammar = grammar;
}

void parse_add_core_patterns(Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(core_sets); i++) {
        Grammar *set = grammar_new(parser, GRAMMAR_SET);
        for (size_t j = 0; j < core_sets[i].size; j += 2)
            add_range(set, core_sets[i].ranges[j], core_sets[i].ranges[j + 1]);
        add_core_pattern(parser, core_sets[i].name, set);
    }
    add_core_pattern(parser, "CRLF", grammar_of_string(parser, BYTES("\r\n"), false));
}

static const Grammar *parse_set(Parser *parser, bool inverted) {
    Token members = parser_take(parser, TOKEN_STRING, "a string", "list the bytes: oneof \"+-\"");
    Grammar *set = grammar_new(parser, GRAMMAR_SET);
    for (size_t i = 0; i < members.text.size; i++)
        add_byte(set, members.text.data[i], members.folded);
    for (size_t i = 0; inverted && i < sizeof set->set; i++)
        set->set[i] = (uint8_t)~set->set[i];
    return set;
}

static const Grammar *parse_reference(Parser *parser) {
    Token name = parser_take(parser, TOKEN_NAME, "a pattern",
                             "give a string, a range such as %x20-7e, or a pattern's name");
    const Global *global = parser_find_global(parser, name.text);
    if (global && global->grammar)
        return global->grammar;
    Spelling spelling = {.typed = name.text};
    ARRAY_EACH (known, parser->globals)
        if ((*known)->grammar)
            spelling_consider(&spelling, (*known)->name);
    parser_fail(parser, name.span,
                parser_remedy(parser, &spelling, "define it above; a pattern cannot use itself"),
                "there is no pattern '%s' yet", arena_string(parser->arena, name.text));
    return grammar_new(parser, GRAMMAR_SEQUENCE);
}

static const Grammar *parse_element(Parser *parser) {
    Token token = parser->token;
    if (parser_accept(parser, "(")) {
        const Grammar *inner = parse_grammar(parser);
        parser_expect(parser, ")", "close the group");
        return inner;
    }
    if (parser_accept(parser, "[")) {
        Grammar *optional = grammar_new(parser, GRAMMAR_REPEAT);
        optional->most = 1;
        grammar_with(parser, optional, parse_grammar(parser));
        parser_expect(parser, "]", "close the optional part");
        return optional;
    }
    if (parser_accept(parser, "oneof"))
        return parse_set(parser, false);
    if (parser_accept(parser, "noneof"))
        return parse_set(parser, true);
    if (parser_at_kind(parser, TOKEN_STRING)) {
        parser_advance(parser);
        return grammar_of_string(parser, token.text, token.folded);
    }
    if (!parser_at_kind(parser, TOKEN_RANGE))
        return parse_reference(parser);
    parser_advance(parser);
    Grammar *set = grammar_new(parser, GRAMMAR_SET);
    add_range(set, (unsigned)token.number, (unsigned)token.last);
    return set;
}

static size_t parse_bound(Parser *parser, size_t otherwise) {
    if (!parser_at_kind(parser, TOKEN_NUMBER))
        return otherwise;
    size_t bound = (size_t)parser->token.number;
    parser_advance(parser);
    return bound;
}

static const Grammar *parse_repetition(Parser *parser) {
    Span start = parser->token.span;
    if (!parser_at_kind(parser, TOKEN_NUMBER) && !parser_at(parser, "*"))
        return parse_element(parser);
    Grammar *repeat = grammar_new(parser, GRAMMAR_REPEAT);
    repeat->least = repeat->most = parse_bound(parser, 0);
    if (parser_accept(parser, "*"))
        repeat->most = parse_bound(parser, GRAMMAR_UNBOUNDED);
    if (repeat->least > repeat->most)
        parser_fail(parser, span_through(start, parser->previous), "put the lower bound first",
                    "this repetition's bounds are the wrong way round");
    return grammar_with(parser, repeat, parse_element(parser));
}

static bool at_repetition(const Parser *parser) {
    if (parser_at_kind(parser, TOKEN_NAME))
        return !parser_at_declaration(parser) &&
               !(parser->token.starts_line && !parser->token.indented);
    return parser_at_kind(parser, TOKEN_STRING) || parser_at_kind(parser, TOKEN_RANGE) ||
           parser_at_kind(parser, TOKEN_NUMBER) || parser_at(parser, "*") ||
           parser_at(parser, "(") || parser_at(parser, "[");
}

const Grammar *parse_grammar(Parser *parser) {
    parser_nest(parser);
    Grammar *choice = grammar_new(parser, GRAMMAR_CHOICE);
    do {
        Grammar *sequence = grammar_new(parser, GRAMMAR_SEQUENCE);
        do
            grammar_with(parser, sequence, parse_repetition(parser));
        while (at_repetition(parser));
        grammar_with(parser, choice,
                     sequence->parts.count > 1 ? sequence : sequence->parts.items[0]);
    } while (parser_accept(parser, "/"));
    parser->depth--;
    return choice->parts.count > 1 ? choice : choice->parts.items[0];
}

const Pattern *parse_pattern(Parser *parser, PatternMode mode, bool whole) {
    Span start = parser->token.span;
    const Grammar *grammar = whole ? parse_grammar(parser) : parse_repetition(parser);
    if (parser->lost)
        return NULL;
    const Pattern *pattern = pattern_compile(grammar, mode, &parser->pattern_budget, parser->arena);
    if (!pattern)
        parser_fail(parser, span_through(start, parser->previous),
                    "leave long counts to a rule on size()",
                    "this pattern is too large: the limit is %d states", MAX_PATTERN_STATES);
    return pattern;
}
