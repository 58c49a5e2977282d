#include "layer/layer.h"

#include <limits.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <zlib.h>

/* OpenSSL reads a NULL key as "keep the last one", so empty bytes need an address. */
static const uint8_t *address_of(Bytes bytes) {
    return bytes.size > 0 ? bytes.data : (const uint8_t *)"";
}

static bool digest(const Bytes *arguments, Arena *arena, Bytes *result) {
    const EVP_MD *kind = EVP_get_digestbyname(arena_string(arena, arguments[0]));
    uint8_t *out = arena_take(arena, EVP_MAX_MD_SIZE);
    unsigned size = 0;
    if (!kind || !EVP_Digest(address_of(arguments[1]), arguments[1].size, out, &size, kind, NULL))
        return false;
    *result = (Bytes){out, size};
    return true;
}

static bool hmac(const Bytes *arguments, Arena *arena, Bytes *result) {
    const EVP_MD *kind = EVP_get_digestbyname(arena_string(arena, arguments[0]));
    Bytes key = arguments[1];
    Bytes data = arguments[2];
    uint8_t *out = arena_take(arena, EVP_MAX_MD_SIZE);
    unsigned size = 0;
    if (!kind || key.size > INT_MAX ||
        !HMAC(kind, address_of(key), (int)key.size, address_of(data), data.size, out, &size))
        return false;
    *result = (Bytes){out, size};
    return true;
}

/* Plain text is filled with zeros to a whole block; cipher text must be whole blocks already. */
static bool cbc(const Bytes *arguments, bool encrypt, Arena *arena, Bytes *result) {
    const char *name = arena_printf(arena, "%s-cbc", arena_string(arena, arguments[0]));
    const EVP_CIPHER *cipher = EVP_get_cipherbyname(name);
    Bytes key = arguments[1];
    Bytes iv = arguments[2];
    Bytes data = arguments[3];
    if (!cipher || key.size != (size_t)EVP_CIPHER_get_key_length(cipher) ||
        iv.size != (size_t)EVP_CIPHER_get_iv_length(cipher) || data.size > INT_MAX / 2)
        return false;
    size_t block = (size_t)EVP_CIPHER_get_block_size(cipher);
    size_t size = (data.size + block - 1) / block * block;
    if (!encrypt && size != data.size)
        return false;
    uint8_t *text = arena_zeroed(arena, size + block);
    memcpy(text, address_of(data), data.size);
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;
    bool done = context && EVP_CipherInit_ex(context, cipher, NULL, key.data, iv.data, encrypt) &&
                EVP_CIPHER_CTX_set_padding(context, 0) &&
                EVP_CipherUpdate(context, text, &written, text, (int)size);
    EVP_CIPHER_CTX_free(context);
    *result = (Bytes){text, size};
    return done;
}

static bool cbc_encrypt(const Bytes *arguments, Arena *arena, Bytes *result) {
    return cbc(arguments, true, arena, result);
}

static bool cbc_decrypt(const Bytes *arguments, Arena *arena, Bytes *result) {
    return cbc(arguments, false, arena, result);
}

static bool base64_encode(const Bytes *arguments, Arena *arena, Bytes *result) {
    Bytes data = arguments[0];
    if (data.size > INT_MAX / 2)
        return false;
    uint8_t *text = arena_take(arena, data.size / 3 * 4 + 5);
    *result = (Bytes){text, (size_t)EVP_EncodeBlock(text, address_of(data), (int)data.size)};
    return true;
}

/* Takes only the canonical form, so that writing back what was read gives the same bytes. */
static bool base64_decode(const Bytes *arguments, Arena *arena, Bytes *result) {
    Bytes text = arguments[0];
    if (text.size % 4 != 0 || text.size > INT_MAX)
        return false;
    uint8_t *data = arena_take(arena, text.size);
    int size = EVP_DecodeBlock(data, address_of(text), (int)text.size);
    for (size_t i = 1; i <= 2 && size > 0 && text.data[text.size - i] == '='; i++)
        size--;
    if (size < 0)
        return false;
    *result = (Bytes){data, (size_t)size};
    Bytes again;
    return base64_encode(result, arena, &again) && bytes_equal(again, text);
}

static Bytes big_endian(uint32_t number, size_t size, Arena *arena) {
    uint8_t *bytes = arena_take(arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(number >> (8 * (size - 1 - i)));
    return (Bytes){bytes, size};
}

static bool checksum_crc32(const Bytes *arguments, Arena *arena, Bytes *result) {
    *result = big_endian((uint32_t)crc32_z(0, arguments[0].data, arguments[0].size), 4, arena);
    return true;
}

/* RFC 1071. */
static bool checksum_internet(const Bytes *arguments, Arena *arena, Bytes *result) {
    uint64_t sum = 0;
    for (size_t i = 0; i < arguments[0].size; i++)
        sum += (uint64_t)arguments[0].data[i] << (i % 2 == 0 ? 8 : 0);
    while (sum > 0xffff)
        sum = (sum & 0xffff) + (sum >> 16);
    *result = big_endian(~(uint32_t)sum, 2, arena);
    return true;
}

static const Layer layers[] = {
    {"hash", "hash(\"sha256\", data)", 2, digest, NULL},
    {"hmac", "hmac(\"sha256\", key, data)", 3, hmac, NULL},
    {"cbc", "cbc(\"aes-128\", key, iv, data)", 4, cbc_encrypt, cbc_decrypt},
    {"base64", "base64(data)", 1, base64_encode, base64_decode},
    {"crc32", "crc32(data)", 1, checksum_crc32, NULL},
    {"internet_checksum", "internet_checksum(data)", 1, checksum_internet, NULL},
};

const Layer *layer_at(size_t index) {
    return index < COUNT_OF(layers) ? &layers[index] : NULL;
}

const Layer *layer_find(Bytes name) {
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        if (bytes_equal(name, bytes_of(layers[i].name)))
            return &layers[i];
    return NULL;
}
