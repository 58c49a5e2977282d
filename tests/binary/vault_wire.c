#include "vault_wire.h"

#include <err.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

uint32_t get_number(const uint8_t *at, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | at[i];
    return number;
}

void put_number(uint8_t *at, size_t size, size_t number) {
    for (size_t i = size; i-- > 0; number >>= 8)
        at[i] = (uint8_t)number;
}

void keyed_hash(const void *key, size_t key_size, Payload first, Payload second, uint8_t *hash) {
    static uint8_t joined[2 * LARGEST_PACKET];
    memcpy(joined, first.data, first.size);
    memcpy(joined + first.size, second.data, second.size);
    if (!HMAC(EVP_sha256(), key, (int)key_size, joined, first.size + second.size, hash, NULL))
        errx(EXIT_FAILURE, "HMAC failed");
}

void first_iv(const uint8_t *seed, uint32_t id, uint8_t *iv) {
    uint8_t input[BLOCK_SIZE + 4];
    uint8_t hash[SHA256_DIGEST_LENGTH];
    memcpy(input, seed, BLOCK_SIZE);
    put_number(input + BLOCK_SIZE, 4, id);
    memcpy(iv, SHA256(input, sizeof input, hash), BLOCK_SIZE);
}

static void run_cipher(uint8_t *text, size_t size, const uint8_t *key, const uint8_t *iv,
                       bool encrypt) {
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;
    if (!context || !EVP_CipherInit_ex(context, EVP_aes_128_cbc(), NULL, key, iv, encrypt) ||
        !EVP_CIPHER_CTX_set_padding(context, 0) ||
        !EVP_CipherUpdate(context, text, &written, text, (int)size))
        errx(EXIT_FAILURE, "AES failed");
    EVP_CIPHER_CTX_free(context);
}

static void hash_payloads(const uint8_t *key, uint32_t id, const uint8_t *from, const uint8_t *to,
                          uint8_t *hash) {
    uint8_t id_bytes[4];
    put_number(id_bytes, sizeof id_bytes, id);
    keyed_hash(key, KEY_SIZE, (Payload){0, id_bytes, sizeof id_bytes},
               (Payload){0, from, (size_t)(to - from)}, hash);
}

bool packet_read_header(Packet *packet, const uint8_t *wire, size_t size) {
    if (size < HEADER_SIZE)
        return false;
    uint32_t bits = get_number(wire + 8, 2);
    memcpy(packet->cookie, wire, COOKIE_SIZE);
    packet->version = bits >> 13;
    packet->verb = bits >> 7 & 0x3f;
    packet->sealed = bits & 1;
    packet->next = wire[10];
    packet->id = get_number(wire + 11, 4);
    packet->length = get_number(wire + 15, 2);
    return packet->length == size;
}

bool packet_read_body(Packet *packet, const uint8_t *wire, const uint8_t *key, const uint8_t *iv) {
    size_t left = packet->length - HEADER_SIZE;
    const uint8_t *at = memcpy(packet->plain, wire + HEADER_SIZE, left);
    if (key && left % BLOCK_SIZE != 0)
        return false;
    if (key)
        run_cipher(packet->plain, left, key, iv, false);
    packet->count = 0;
    for (unsigned kind = packet->next; kind != 0;) {
        size_t length = left < PAYLOAD_HEADER_SIZE ? 0 : get_number(at + 2, 2);
        if (length < PAYLOAD_HEADER_SIZE || length > left)
            return false;
        packet->payloads[packet->count++] =
            (Payload){kind, at + PAYLOAD_HEADER_SIZE, length - PAYLOAD_HEADER_SIZE};
        kind = at[0];
        at += length;
        left -= length;
    }
    while (left > 0 && at[left - 1] == 0)
        left--;
    return left == 0;
}

bool packet_is_authentic(const Packet *packet, const uint8_t *key) {
    const Payload *first = packet->payloads;
    if (packet->count == 0 || first->kind != HASH || first->size != KEY_SIZE)
        return false;
    const Payload *last = &packet->payloads[packet->count - 1];
    uint8_t hash[KEY_SIZE];
    hash_payloads(key, packet->id, first->data + first->size, last->data + last->size, hash);
    return memcmp(hash, first->data, KEY_SIZE) == 0;
}

const Payload *packet_find(const Packet *packet, unsigned kind) {
    for (size_t i = 0; i < packet->count; i++)
        if (packet->payloads[i].kind == kind)
            return &packet->payloads[i];
    return NULL;
}

/* `link` is where the kind of the next payload goes. */
static void append(Datagram *out, uint8_t **link, Payload payload) {
    uint8_t *at = out->data + out->size;
    **link = (uint8_t)payload.kind;
    *link = at;
    put_number(at + 2, 2, PAYLOAD_HEADER_SIZE + payload.size);
    memcpy(at + PAYLOAD_HEADER_SIZE, payload.data, payload.size);
    out->size += PAYLOAD_HEADER_SIZE + payload.size;
}

Datagram packet_write(Heading heading, const Payload *payloads, size_t count) {
    static const uint8_t no_hash[KEY_SIZE];
    Datagram out = {.size = HEADER_SIZE};
    uint8_t *body = out.data + HEADER_SIZE;
    uint8_t *link = out.data + 10;
    memcpy(out.data, heading.cookie, COOKIE_SIZE);
    put_number(out.data + 8, 2, 1U << 13 | heading.verb << 7 | (heading.key != NULL));
    put_number(out.data + 11, 4, heading.id);
    if (heading.key)
        append(&out, &link, (Payload){HASH, no_hash, KEY_SIZE});
    for (size_t i = 0; i < count; i++)
        append(&out, &link, payloads[i]);
    if (heading.key) {
        uint8_t *hash = body + PAYLOAD_HEADER_SIZE;
        hash_payloads(heading.key, heading.id, hash + KEY_SIZE, out.data + out.size, hash);
        size_t padded = (out.size - HEADER_SIZE + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
        run_cipher(body, padded, heading.key, heading.iv, true);
        memcpy(heading.iv, body + padded - BLOCK_SIZE, BLOCK_SIZE);
        out.size = HEADER_SIZE + padded;
    }
    put_number(out.data + 15, 2, out.size);
    return out;
}
