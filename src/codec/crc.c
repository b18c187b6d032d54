#include "codec/crc.h"

#include <isa-l/crc.h>

uint32_t crc32_of(Str bytes) {
    return crc32_gzip_refl(0, (const unsigned char *)bytes.data, bytes.size);
}
