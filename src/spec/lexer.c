#include "spec/lexer.h"

#include "base/escape.h"

enum { LONGEST_NAME = 64 };

/* Longer symbols come first, so that they win over their own beginnings. */
static const char *const symbols[] = {
    ":=", "->", "==", "!=", "<=", ">=", "<<", ">>", "++", "..", "{", "}", "(", ")", "[", "]",
    ",",  ":",  ".",  "?",  "=",  "<",  ">",  "+",  "-",  "*",  "/", "%", "&", "|", "^"};

static uint8_t peek(const Lexer *lexer, size_t ahead) {
    return lexer->at + ahead < lexer->text.size ? lexer->text.data[lexer->at + ahead] : 0;
}

static bool at_line_end(const Lexer *lexer) {
    return lexer->at >= lexer->text.size || peek(lexer, 0) == '\n' || peek(lexer, 0) == '\r';
}

static bool is_name_byte(uint8_t byte) {
    return ascii_is_letter(byte) || ascii_is_digit(byte) || byte == '_';
}

static void fault(Token *token, const char *problem, const char *remedy) {
    token->kind = TOKEN_FAULT;
    token->problem = problem;
    token->remedy = remedy;
}

static void skip_space(Lexer *lexer, Token *token) {
    token->starts_line = lexer->at == 0;
    while (lexer->at < lexer->text.size) {
        uint8_t byte = peek(lexer, 0);
        if (byte == '#') {
            while (!at_line_end(lexer))
                lexer->at++;
            continue;
        }
        /* Text copied from a web page brings no-break spaces with it. */
        bool no_break_space = byte == 0xc2 && peek(lexer, 1) == 0xa0;
        if (!at_line_end(lexer) && byte != ' ' && byte != '\t' && byte != '\f' && !no_break_space)
            return;
        token->starts_line |= at_line_end(lexer);
        token->indented = !at_line_end(lexer);
        lexer->at += no_break_space ? 2 : 1;
    }
}

/* Returns false if there is no digit, or the number does not fit. */
static bool read_digits(Lexer *lexer, int base, int64_t *number) {
    size_t start = lexer->at;
    bool fits = true;
    *number = 0;
    for (int digit; (digit = hex_digit_value(peek(lexer, 0))) >= 0 && digit < base; lexer->at++)
        fits = fits && !__builtin_mul_overflow(*number, base, number) &&
               !__builtin_add_overflow(*number, digit, number);
    return fits && lexer->at > start;
}

static void read_number(Lexer *lexer, Token *token) {
    bool hex = peek(lexer, 0) == '0' && ascii_lower(peek(lexer, 1)) == 'x';
    lexer->at += hex ? 2 : 0;
    token->kind = TOKEN_NUMBER;
    if (!read_digits(lexer, hex ? 16 : 10, &token->number))
        fault(token, "this is not a number that fits in 63 bits", "write it as bytes: x\"...\"");
}

static void read_range(Lexer *lexer, Token *token) {
    int base = peek(lexer, 1) == 'x' ? 16 : 10;
    lexer->at += 2;
    token->kind = TOKEN_RANGE;
    bool good = read_digits(lexer, base, &token->number);
    token->last = token->number;
    if (peek(lexer, 0) == '-') {
        lexer->at++;
        good = read_digits(lexer, base, &token->last) && good;
    }
    if (!good || token->number > token->last || token->last > 0xff)
        fault(token, "this is not a range of bytes", "go from low to high, as in %x20-7e");
}

static bool decode_hex(Buffer *out, Bytes text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == ' ' || text.data[i] == '\t')
            continue;
        int high = hex_digit_value(text.data[i]);
        int low = ++i < text.size ? hex_digit_value(text.data[i]) : -1;
        if (high < 0 || low < 0)
            return false;
        buffer_add_byte(out, (uint8_t)(high * 16 + low));
    }
    return true;
}

static void read_string(Lexer *lexer, Token *token) {
    uint8_t prefix = peek(lexer, 0);
    lexer->at += prefix == '"' ? 1 : 2;
    size_t start = lexer->at;
    for (bool escaped = false; !at_line_end(lexer) && (escaped || peek(lexer, 0) != '"');
         lexer->at++)
        escaped = !escaped && peek(lexer, 0) == '\\';
    if (at_line_end(lexer)) {
        fault(token, "this string does not end on its line",
              "add the closing \"; join long strings with ++");
        return;
    }
    Bytes inside = bytes_slice(lexer->text, start, lexer->at++ - start);
    Buffer bytes = {0};
    token->kind = TOKEN_STRING;
    token->folded = prefix == 'i';
    if (prefix == 'x' && !decode_hex(&bytes, inside))
        fault(token, "x\"...\" holds pairs of hexadecimal digits", "write it like x\"01 ff\"");
    else if (prefix != 'x' && !unescape_bytes(&bytes, inside))
        fault(token, "this string has an unknown escape", "use \\r \\n \\t \\0 \\\\ \\\" or \\xNN");
    token->text = arena_bytes(lexer->arena, buffer_bytes(&bytes));
    buffer_free(&bytes);
}

static void read_name(Lexer *lexer, Token *token) {
    token->kind = TOKEN_NAME;
    while (is_name_byte(peek(lexer, 0)))
        lexer->at++;
    if (lexer->at - token->span.offset > LONGEST_NAME)
        fault(token, "this name is longer than the limit of 64 characters", "shorten it");
}

static void read_symbol(Lexer *lexer, Token *token) {
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        Bytes symbol = bytes_of(symbols[i]);
        if (bytes_equal(symbol, bytes_slice(lexer->text, lexer->at, symbol.size))) {
            token->kind = TOKEN_SYMBOL;
            lexer->at += symbol.size;
            return;
        }
    }
    bool quote = peek(lexer, 0) == '\'' || (peek(lexer, 0) == 0xe2 && peek(lexer, 1) == 0x80);
    do
        lexer->at++;
    while ((peek(lexer, 0) & 0xc0) == 0x80);
    fault(token, "this character has no meaning here",
          quote ? "strings go between plain double quotes: \"...\""
                : "remove it; a comment starts with #");
}

Token lexer_next(Lexer *lexer) {
    Token token = {0};
    skip_space(lexer, &token);
    size_t start = lexer->at;
    token.span.offset = (uint32_t)start;
    uint8_t byte = peek(lexer, 0);
    uint8_t next = peek(lexer, 1);
    if (start >= lexer->text.size)
        return token;
    if (byte == '"' || ((byte == 'i' || byte == 'x') && next == '"'))
        read_string(lexer, &token);
    else if (ascii_is_digit(byte))
        read_number(lexer, &token);
    else if (is_name_byte(byte))
        read_name(lexer, &token);
    else if (byte == '%' && ((next == 'x' && hex_digit_value(peek(lexer, 2)) >= 0) ||
                             (next == 'd' && ascii_is_digit(peek(lexer, 2)))))
        read_range(lexer, &token);
    else
        read_symbol(lexer, &token);
    token.span.size = (uint32_t)(lexer->at - start);
    if (token.kind != TOKEN_STRING)
        token.text = bytes_slice(lexer->text, start, lexer->at - start);
    return token;
}
