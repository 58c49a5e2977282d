/* Vault's packets as the test server reads and writes them. It shares no code with nearmiss, so a
 * mistake in one shows against the other. A Packet's payloads point into its own `plain`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HELLO = 1, AUTH, OPEN, STORE, COMMIT, QUERY, BYE, ACCEPT, REFUSE, ROTATE };
enum { OFFER = 1, NONCE, ECHO, HASH, NAME, VALUE, TOKEN };
enum {
    COOKIE_SIZE = 8,
    HEADER_SIZE = 17,
    PAYLOAD_HEADER_SIZE = 4,
    BLOCK_SIZE = 16,
    KEY_SIZE = 32,
    LARGEST_PACKET = 65536,
    LARGEST_ANSWER = 256,
};

typedef struct {
    unsigned kind;
    const uint8_t *data;
    size_t size;
} Payload;

typedef struct {
    uint8_t cookie[COOKIE_SIZE];
    unsigned version, verb, next;
    bool sealed;
    uint32_t id;
    size_t length;

    uint8_t plain[LARGEST_PACKET];
    Payload payloads[LARGEST_PACKET / PAYLOAD_HEADER_SIZE];
    size_t count;
} Packet;

typedef struct {
    uint8_t data[LARGEST_ANSWER];
    size_t size;
} Datagram;

uint32_t get_number(const uint8_t *at, size_t size);
void put_number(uint8_t *at, size_t size, size_t number);

bool packet_read_header(Packet *packet, const uint8_t *wire, size_t size);
/* Decrypts the body if `key` is not NULL, and cuts it into payloads. */
bool packet_read_body(Packet *packet, const uint8_t *wire, const uint8_t *key, const uint8_t *iv);
bool packet_is_authentic(const Packet *packet, const uint8_t *key);
const Payload *packet_find(const Packet *packet, unsigned kind);

typedef struct {
    const uint8_t *cookie;
    unsigned verb;
    uint32_t id;
    const uint8_t *key; /* NULL for the clear; otherwise a hash goes first */
    uint8_t *iv;        /* becomes the last cipher block */
} Heading;

Datagram packet_write(Heading heading, const Payload *payloads, size_t count);

void keyed_hash(const void *key, size_t key_size, Payload first, Payload second, uint8_t *hash);
void first_iv(const uint8_t *seed, uint32_t id, uint8_t *iv);
