#include "spec/parser.h"

#include "base/escape.h"

#include <stdio.h>

void parser_advance(Parser *parser) {
    parser->previous = parser->token.span;
    parser->token = parser->next;
    parser->next = lexer_next(&parser->lexer);
}

static bool token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_NAME || token->kind == TOKEN_SYMBOL) &&
           bytes_equal(token->text, bytes_of(text));
}

bool parser_at(const Parser *parser, const char *text) {
    return !parser->lost && token_is(&parser->token, text);
}

bool parser_at_kind(const Parser *parser, TokenKind kind) {
    return parser->lost ? kind == TOKEN_END : parser->token.kind == kind;
}

bool parser_next_is(const Parser *parser, const char *text) {
    return token_is(&parser->next, text);
}

bool parser_accept(Parser *parser, const char *text) {
    if (!parser_at(parser, text))
        return false;
    parser_advance(parser);
    return true;
}

bool parser_accept_word(Parser *parser, const char *text) {
    return !parser_next_is(parser, ":") && parser_accept(parser, text);
}

void parser_fail(Parser *parser, Span span, const char *remedy, const char *format, ...) {
    if (parser->lost)
        return;
    char problem[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    diagnose_with(&parser->diagnostics, span, remedy, problem);
    parser->lost = true;
}

void parser_unexpected(Parser *parser, const char *what, const char *remedy) {
    const Token *token = &parser->token;
    if (parser->lost)
        return;
    if (token->kind == TOKEN_FAULT)
        parser_fail(parser, token->span, token->remedy, "%s", token->problem);
    else if (token->kind == TOKEN_END)
        parser_fail(parser, parser->previous, remedy, "expected %s, but the file ends", what);
    else if (token->kind == TOKEN_STRING)
        parser_fail(parser, token->span, remedy, "expected %s, not a string", what);
    else
        parser_fail(parser, token->span, remedy, "expected %s, not '%s'", what,
                    escape_to_string(parser->arena, token->text, 64));
}

void parser_expect(Parser *parser, const char *text, const char *remedy) {
    if (!parser_accept(parser, text) && !parser->lost)
        parser_unexpected(parser, arena_printf(parser->arena, "'%s'", text), remedy);
}

Token parser_take(Parser *parser, TokenKind kind, const char *what, const char *remedy) {
    Token token = parser->token;
    if (parser_at_kind(parser, kind)) {
        parser_advance(parser);
        return token;
    }
    parser_unexpected(parser, what, remedy);
    return (Token){.kind = kind, .span = token.span};
}

const char *parser_take_text(Parser *parser, TokenKind kind, const char *what, const char *remedy) {
    /* It will be shown to people, so it must not steer their terminal or break a line. */
    Buffer text = {0};
    escape_text(&text, parser_take(parser, kind, what, remedy).text);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < ' ')
            text.data[i] = ' ';
    const char *copy = arena_string(parser->arena, buffer_bytes(&text));
    buffer_free(&text);
    return copy;
}

bool parser_until(Parser *parser, const char *text) {
    if (parser_accept(parser, text) || parser->lost)
        return false;
    if (parser->token.kind == TOKEN_END ||
        (parser_at_declaration(parser) && !parser->token.indented))
        parser_fail(parser, parser->previous, arena_printf(parser->arena, "add '%s' here", text),
                    "a closing '%s' is missing", text);
    return !parser->lost;
}

bool parser_has_room(Parser *parser, size_t count, size_t limit, const char *what) {
    if (count < limit)
        return true;
    parser_fail(parser, parser->previous, "split the spec", "the limit is %zu %s", limit, what);
    parser->diagnostics.count = MAX_DIAGNOSTICS + 1;
    return false;
}

void parser_nest(Parser *parser) {
    if (++parser->depth > MAX_NESTING)
        parser_fail(parser, parser->token.span, "give the inner part a name of its own",
                    "this is nested deeper than the limit of %d", MAX_NESTING);
}

const char *parser_remedy(Parser *parser, const Spelling *spelling, const char *otherwise) {
    if (!spelling->nearest)
        return otherwise;
    return arena_printf(parser->arena, "did you mean '%s'?", spelling->nearest);
}

uint32_t parser_name_index(Parser *parser, Bytes name) {
    for (size_t i = 0; i < parser->names.count; i++)
        if (bytes_equal(name, bytes_of(parser->names.items[i])))
            return (uint32_t)i;
    if (!parser_has_room(parser, parser->names.count, MAX_NAMES, "field names"))
        return 0;
    ARRAY_PUSH(parser->arena, &parser->names, arena_string(parser->arena, name));
    return (uint32_t)parser->names.count - 1;
}

Global *parser_find_global(const Parser *parser, Bytes name) {
    ARRAY_EACH (global, parser->globals)
        if (bytes_equal(name, bytes_of((*global)->name)))
            return *global;
    return NULL;
}

Global *parser_add_global(Parser *parser, Token name, GlobalKind kind) {
    Global *global = ARENA_NEW(parser->arena, Global);
    *global = (Global){.name = arena_string(parser->arena, name.text), kind, name.span};
    if (parser_find_global(parser, name.text))
        parser_fail(parser, name.span, "choose another name", "'%s' is already defined",
                    global->name);
    else if (name.text.size > 0 &&
             parser_has_room(parser, parser->globals.count, MAX_NAMES, "top-level names"))
        ARRAY_PUSH(parser->arena, &parser->globals, global);
    return global;
}

Type *parser_type(Parser *parser, Token name) {
    Spec *spec = parser->spec;
    ARRAY_EACH (type, spec->types)
        if (bytes_equal(name.text, bytes_of((*type)->name)))
            return *type;
    Type *type = ARENA_NEW(parser->arena, Type);
    type->name = arena_string(parser->arena, name.text);
    type->span = name.span;
    type->shape = (Shape){.kind = SHAPE_TYPE, .type = type, .span = name.span};
    if (parser_has_room(parser, spec->types.count, MAX_TYPES, "types")) {
        type->index = spec->types.count;
        ARRAY_PUSH(parser->arena, &spec->types, type);
    }
    return type;
}

State *parser_state(Parser *parser, Token name) {
    Spec *spec = parser->spec;
    ARRAY_EACH (state, spec->states)
        if (bytes_equal(name.text, bytes_of((*state)->name)))
            return *state;
    State *state = ARENA_NEW(parser->arena, State);
    state->name = arena_string(parser->arena, name.text);
    state->span = name.span;
    if (parser_has_room(parser, spec->states.count, MAX_STATES, "states"))
        ARRAY_PUSH(parser->arena, &spec->states, state);
    return state;
}
