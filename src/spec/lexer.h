/* Cuts a spec's text into tokens, one at a time. Decoded strings live in the arena. */
#pragma once

#include "spec/diagnostic.h"

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_RANGE, /* %x20-7e: `number` to `last` */
    TOKEN_SYMBOL,
    TOKEN_FAULT, /* `problem` and `remedy` say what is wrong with the text */
} TokenKind;

typedef struct {
    TokenKind kind;
    Span span;
    Bytes text; /* as typed, but for a string, whose bytes it holds */
    int64_t number, last;
    bool folded;      /* i"..." */
    bool starts_line; /* nothing but white space comes before it on its line */
    bool indented;
    const char *problem, *remedy;
} Token;

typedef struct {
    Bytes text;
    size_t at;
    Arena *arena;
} Lexer;

Token lexer_next(Lexer *lexer);
