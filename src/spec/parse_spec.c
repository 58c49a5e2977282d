/* The top level of a spec: its header, names and rules, and recovery from errors. */
#include "spec/parser.h"

static Expr *parse_key(Parser *parser) {
    parser_expect(parser, "by", "name the field that holds the key: by FIELD");
    return parse_expr(parser);
}

static void parse_protocol(Parser *parser) {
    const char *remedy = "write: protocol NAME tcp PORT, or udp PORT";
    Spec *spec = parser->spec;
    if (spec->protocol)
        parser_fail(parser, parser->previous, "remove one", "the protocol is named twice");
    spec->protocol = parser_take_text(parser, TOKEN_NAME, "the protocol's name", remedy);
    spec->datagrams = parser_accept(parser, "udp");
    if (!spec->datagrams && !parser_accept(parser, "tcp"))
        parser_unexpected(parser, "tcp or udp", remedy);
    Token port = parser_take(parser, TOKEN_NUMBER, "a port", remedy);
    if (port.number > UINT16_MAX)
        parser_fail(parser, port.span, "ports go up to 65535", "there is no such port");
    spec->port = (uint16_t)port.number;
    while (!parser->lost && parser_next_is(parser, "by")) {
        if (parser_accept(parser, "exchange"))
            spec->exchange_key = parse_key(parser);
        else if (parser_accept(parser, "replies"))
            spec->reply_key = parse_key(parser);
        else
            parser_unexpected(parser, "exchange or replies", "write: exchange by FIELD");
    }
}

static Global *parse_global(Parser *parser, GlobalKind kind) {
    const char *remedy = "a name is letters, digits and underscores";
    return parser_add_global(parser, parser_take(parser, TOKEN_NAME, "a name", remedy), kind);
}

static Expr *parse_definition(Parser *parser) {
    parser_expect(parser, "=", "give it a value: NAME = VALUE");
    return parse_expr(parser);
}

static void parse_variable(Parser *parser, VariableKind kind, bool secret) {
    Global *global = parse_global(parser, GLOBAL_VARIABLE);
    Variable variable = {global->name, "", kind, secret, NULL, global->span};
    if (kind != VARIABLE_PARAMETER || parser_at(parser, "="))
        variable.initial = parse_definition(parser);
    if (kind == VARIABLE_PARAMETER && parser_at_kind(parser, TOKEN_STRING))
        variable.help = parser_take_text(parser, TOKEN_STRING, "", "");
    global->variable = parser->spec->variables.count;
    ARRAY_PUSH(parser->arena, &parser->spec->variables, variable);
}

static void parse_parameter(Parser *parser) {
    parse_variable(parser, VARIABLE_PARAMETER, false);
}

static void parse_secret(Parser *parser) {
    parser_expect(parser, "param", "write: secret param NAME");
    parse_variable(parser, VARIABLE_PARAMETER, true);
}

static void parse_shared_variable(Parser *parser) {
    parse_variable(parser, VARIABLE_SHARED, false);
}

static void parse_exchange_variable(Parser *parser) {
    parser_expect(parser, "var", "write: exchange var NAME = VALUE");
    parse_variable(parser, VARIABLE_OF_EXCHANGE, false);
}

static void parse_constant(Parser *parser) {
    Global *global = parse_global(parser, GLOBAL_CONSTANT);
    global->value = parse_definition(parser);
}

static void parse_let(Parser *parser) {
    Global *global = parse_global(parser, GLOBAL_LET);
    global->value = parse_definition(parser);
}

static void parse_named_pattern(Parser *parser) {
    Global *global = parse_global(parser, GLOBAL_PATTERN);
    parser_expect(parser, "=", "write: pattern NAME = 1*DIGIT");
    const Grammar *grammar = parse_grammar(parser);
    /* A placeholder keeps a faulty pattern from being reported again wherever it is used. */
    global->grammar = parser->lost ? parser->globals.items[0]->grammar : grammar;
}

static void parse_group(Parser *parser) {
    Global *global = parse_global(parser, GLOBAL_GROUP);
    Bitset *types = ARENA_NEW(parser->arena, Bitset);
    parser_expect(parser, "=", "write: group NAME = Type, Type");
    parse_type_names(parser, types, true);
    global->types = types;
}

static Token parse_rule_id(Parser *parser) {
    const char *remedy = "an id is names joined by dots, as in path.size";
    Token id = parser_take(parser, TOKEN_NAME, "a rule's id", remedy);
    while (parser_accept(parser, ".")) {
        Token part = parser_take(parser, TOKEN_NAME, "the rest of the id", remedy);
        id.text =
            arena_join(parser->arena, arena_join(parser->arena, id.text, BYTES(".")), part.text);
        id.span = span_through(id.span, part.span);
        if (id.text.size > 128)
            parser_fail(parser, id.span, "shorten it", "an id has at most 128 characters");
    }
    return id;
}

static void parse_rule_body(Parser *parser, Rule *rule, RuleText *text) {
    const char *remedy = "write: each Type x: CONDITION";
    parser_expect(parser, "each", remedy);
    parse_type_names(parser, &rule->types, true);
    text->local = parser_take(parser, TOKEN_NAME, "a name for the node", remedy).text;
    if (parser_accept(parser, "when"))
        rule->guard = parse_expr(parser);
    parser_expect(parser, ":", remedy);
    rule->target = parse_expr(parser);
    if (parser_accept(parser, ":=")) {
        Expr *equality = expr_new(parser, EXPR_EQUAL, rule->target->span);
        expr_with(parser, equality, rule->target);
        rule->target = expr_with(parser, equality, parse_expr(parser));
        rule->derived = true;
    }
    if (parser_at(parser, "="))
        parser_unexpected(parser, "an operator", "compare with ==, or compute with :=");
}

static void parse_rule_marks(Parser *parser, Rule *rule, RuleText *text) {
    for (;;) {
        if (parser_accept(parser, "refuse")) {
            rule->refuse = true;
        } else if (parser_accept(parser, "framing")) {
            rule->framing = true;
        } else if (!parser_accept(parser, "yields")) {
            return;
        } else if (parser_accept(parser, "any")) {
            rule->yields_any = true;
        } else {
            do
                ARRAY_PUSH(parser->arena, &text->yields,
                           expr_of_name(parser, parse_rule_id(parser)));
            while (parser_accept(parser, ","));
        }
    }
}

static void parse_rule_of(Parser *parser, Side side, bool side_given) {
    const char *remedy = "write: rule ID must \"SOURCE\" \"WHAT IT SAYS\"";
    Spec *spec = parser->spec;
    Token id = parse_rule_id(parser);
    Rule *rule = ARENA_NEW(parser->arena, Rule);
    *rule = (Rule){.id = arena_string(parser->arena, id.text),
                   .index = spec->rules.count,
                   .span = id.span,
                   .side = side};
    if (spec_find_rule(spec, id.text))
        parser_fail(parser, id.span, "choose another id", "there is already a rule '%s'", rule->id);
    if (parser_accept(parser, "should"))
        rule->level = LEVEL_SHOULD;
    else if (!parser_accept(parser, "must"))
        parser_unexpected(parser, "must or should", remedy);
    rule->source = parser_take_text(parser, TOKEN_STRING, "the rule's source", remedy);
    rule->text = parser_take_text(parser, TOKEN_STRING, "what the rule says", remedy);
    RuleText text = {.side_given = side_given};
    parse_rule_body(parser, rule, &text);
    parse_rule_marks(parser, rule, &text);
    if (parser_has_room(parser, spec->rules.count, MAX_RULES, "rules")) {
        ARRAY_PUSH(parser->arena, &spec->rules, rule);
        ARRAY_PUSH(parser->arena, &parser->rule_texts, text);
    }
}

static void parse_rule(Parser *parser) {
    parse_rule_of(parser, SIDE_CLIENT, false);
}

static void parse_plain_type(Parser *parser) {
    parse_type(parser, false, false);
}

static void parse_client(Parser *parser) {
    parse_type(parser, true, false);
}

static void parse_server(Parser *parser) {
    if (parser_accept(parser, "rule"))
        parse_rule_of(parser, SIDE_SERVER, true);
    else
        parse_type(parser, false, true);
}

static void parse_message(Parser *parser) {
    parse_type(parser, true, true);
}

static void parse_plain_state(Parser *parser) {
    parse_state(parser, false);
}

static void parse_final_state(Parser *parser) {
    parser_expect(parser, "state", "write: final state NAME");
    parse_state(parser, true);
}

static const struct {
    const char *word;
    void (*parse)(Parser *parser);
} declarations[] = {
    {"protocol", parse_protocol},
    {"param", parse_parameter},
    {"secret", parse_secret},
    {"var", parse_shared_variable},
    {"exchange", parse_exchange_variable},
    {"const", parse_constant},
    {"let", parse_let},
    {"pattern", parse_named_pattern},
    {"group", parse_group},
    {"type", parse_plain_type},
    {"client", parse_client},
    {"server", parse_server},
    {"message", parse_message},
    {"rule", parse_rule},
    {"outcomes", parse_outcomes},
    {"state", parse_plain_state},
    {"final", parse_final_state},
    {"sequence", parse_sequence},
};

/* These words may also name fields and values, so a declaration is told by what follows them. */
bool parser_at_declaration(const Parser *parser) {
    if (!parser->token.starts_line || parser->token.kind != TOKEN_NAME)
        return false;
    if (parser_at(parser, "outcomes"))
        return parser_next_is(parser, "{");
    if (parser->next.kind != TOKEN_NAME || parser->next.starts_line ||
        parser_next_is(parser, "in") || parser_next_is(parser, "is") ||
        (parser_at(parser, "let") && parser->depth > 0))
        return false;
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        if (parser_at(parser, declarations[i].word))
            return true;
    return false;
}

static void parse_declaration(Parser *parser) {
    Spelling spelling = {.typed = parser->token.text};
    for (size_t i = 0; i < COUNT_OF(declarations); i++) {
        if (parser_accept(parser, declarations[i].word)) {
            declarations[i].parse(parser);
            return;
        }
        spelling_consider(&spelling, declarations[i].word);
    }
    parser_unexpected(
        parser, "a declaration",
        parser_remedy(parser, &spelling,
                      "start with type, client, server, rule, state, param or pattern"));
}

/* Goes on to the next declaration that starts in the first column. */
static void recover(Parser *parser) {
    parser->lost = false;
    while (parser->token.kind != TOKEN_END &&
           (parser->token.indented || !parser_at_declaration(parser)))
        parser_advance(parser);
}

static void parse_language(Parser *parser) {
    const char *remedy = "a spec starts with the line: language 1";
    parser_expect(parser, "language", remedy);
    Token version = parser_take(parser, TOKEN_NUMBER, "a version", remedy);
    if (version.number != LANGUAGE_VERSION)
        parser_fail(parser, version.span, "use a release of nearmiss that knows it",
                    "this release reads language %d only", LANGUAGE_VERSION);
}

void parse_spec(Parser *parser) {
    parser->lexer = (Lexer){parser->spec->text, 0, parser->arena};
    parser_advance(parser);
    parser_advance(parser);
    parse_add_core_patterns(parser);
    parse_add_builtin_types(parser);
    Span first = parser->token.span;
    parse_language(parser);
    if (parser->lost)
        return;
    while (parser->token.kind != TOKEN_END && !diagnostics_are_full(&parser->diagnostics)) {
        parse_declaration(parser);
        if (parser->lost)
            recover(parser);
    }
    if (!parser->spec->protocol && parser->diagnostics.count == 0)
        parser_fail(parser, first, "add a line below this one: protocol NAME tcp PORT",
                    "the spec does not name its protocol");
}
