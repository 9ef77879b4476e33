// A stand-in for libgdev. It keeps device memory in the process, runs nothing,
// and prints what is allocated, copied and launched.
#include "card.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <vector>

extern "C" {
#include <gdev_api.h>
}

namespace {

using Bytes = std::vector<unsigned char>;
using Regions = std::map<uint64_t, Bytes>;

constexpr uint64_t capacity = 256 << 20, page = 0x1000, first_pinned = 1ull << 40;

uint64_t chipset = 0xc8, pci_device = 0x1080;
Regions device, pinned;
uint64_t next_device = 0x100000, next_pinned = first_pinned, used;
std::map<std::string, int> failures;

bool fails(const char *kind) {
	auto due = failures.find(kind);
	if (due == failures.end() || due->second-- > 0)
		return false;
	failures.erase(due);
	printf("  %s fails\n", kind);
	return true;
}

unsigned char *find(Regions &regions, uint64_t address, uint64_t size) {
	for (auto &[base, bytes] : regions)
		if (address >= base && address - base + size <= bytes.size())
			return bytes.data() + (address - base);
	printf("  no memory for %" PRIu64 " bytes at 0x%" PRIx64 "\n", size, address);
	return nullptr;
}

// Prints the rows that are not all zero.
void dump(const void *data, uint64_t size) {
	auto bytes = static_cast<const unsigned char *>(data);
	for (uint64_t row = 0; row < size; row += 32) {
		auto begin = bytes + row, end = bytes + std::min(row + 32, size);
		if (std::count(begin, end, 0) == end - begin)
			continue;
		printf("    %05" PRIx64 " ", row);
		for (auto byte = begin; byte < end; byte++)
			printf("%02x", *byte);
		printf("\n");
	}
}

[[noreturn]] void unexpected(const char *call) {
	fprintf(stderr, "driver-probe: the stand-in has no %s\n", call);
	exit(2);
}

} // namespace

bool card_select(const std::string &model) {
	bool kepler = model == "gtx680";
	chipset = kepler ? 0xe4 : 0xc8;
	pci_device = kepler ? 0x1180 : 0x1080;
	return kepler || model == "gtx580";
}

void card_fail(const std::string &kind, int skip) { failures[kind] = skip; }

extern "C" {

int gdevice_count(int *count) { return *count = 1, 0; }
Ghandle gopen(int) { return reinterpret_cast<Ghandle>(&device); }
int gclose(Ghandle) { return 0; }
int gbarrier(Ghandle) { return 0; }
int gsync(Ghandle, uint32_t, gdev_time *) { return fails("wait") ? -1 : 0; }

int gquery(Ghandle, uint32_t type, uint64_t *result) {
	switch (type) {
	case GDEV_QUERY_CHIPSET: return *result = chipset, 0;
	case GDEV_QUERY_PCI_VENDOR: return *result = 0x10de, 0;
	case GDEV_QUERY_PCI_DEVICE: return *result = pci_device, 0;
	default: return -1;
	}
}

uint64_t gmalloc(Ghandle, uint64_t size) {
	if (fails("alloc"))
		return 0;
	if (size > capacity - used) {
		printf("  no room for %" PRIu64 " bytes\n", size);
		return 0;
	}
	uint64_t address = next_device;
	next_device += (size / page + 1) * page;
	used += size;
	device[address].reserve(size + 1); // find must not return null for an empty one
	device[address].resize(size);
	printf("  alloc %" PRIu64 " bytes at 0x%" PRIx64 "\n", size, address);
	return address;
}

uint64_t gfree(Ghandle, uint64_t address) {
	auto region = device.find(address);
	if (region == device.end()) {
		printf("  nothing to free at 0x%" PRIx64 "\n", address);
		return 0;
	}
	uint64_t size = region->second.size();
	used -= size;
	device.erase(region);
	printf("  free 0x%" PRIx64 "\n", address);
	return std::max<uint64_t>(size, 1); // 0 would mean failure
}

int gmemcpy_to_device(Ghandle, uint64_t dst, const void *src, uint64_t size) {
	unsigned char *to = fails("write") ? nullptr : find(device, dst, size);
	if (!to)
		return -1;
	memcpy(to, src, size);
	printf("  write %" PRIu64 " bytes at 0x%" PRIx64 "\n", size, dst);
	dump(src, size);
	return 0;
}

int gmemcpy_from_device(Ghandle, void *dst, uint64_t src, uint64_t size) {
	unsigned char *from = fails("read") ? nullptr : find(device, src, size);
	if (!from)
		return -1;
	memcpy(dst, from, size);
	printf("  read %" PRIu64 " bytes at 0x%" PRIx64 "\n", size, src);
	return 0;
}

int gmemcpy(Ghandle, uint64_t dst, uint64_t src, uint64_t size) {
	unsigned char *to = fails("copy") ? nullptr : find(device, dst, size);
	unsigned char *from = to ? find(device, src, size) : nullptr;
	if (!from)
		return -1;
	memmove(to, from, size);
	printf("  copy %" PRIu64 " bytes from 0x%" PRIx64 " to 0x%" PRIx64 "\n", size, src, dst);
	return 0;
}

// The windows of shared and local memory are left out: they depend on which
// kernel driver libucuda was configured for.
int glaunch(Ghandle, gdev_kernel *k, uint32_t *id) {
	if (fails("launch"))
		return -1;
	*id = k->grid_id;
	printf("  launch %u: %s grid %u,%u,%u block %u,%u,%u\n", k->grid_id, k->name,
	       k->grid_x, k->grid_y, k->grid_z, k->block_x, k->block_y, k->block_z);
	printf("    code %u bytes at 0x%" PRIx64 ", %u registers, %u barriers\n", k->code_size, k->code_addr, k->reg_count, k->bar_count);
	for (uint32_t bank = 0; bank < k->cmem_count; bank++)
		if (k->cmem[bank].size)
			printf("    c[%u] %u bytes at 0x%" PRIx64 "\n", bank, k->cmem[bank].size, k->cmem[bank].addr);
	printf("    shared %u, static %u\n", k->smem_size, k->smem_size_func);
	printf("    local %u+%u a thread, stack %u, %u a warp, %" PRIu64 " in all at 0x%" PRIx64 "\n",
	       k->lmem_size, k->lmem_size_neg, k->warp_stack_size, k->warp_lmem_size, k->lmem_size_total, k->lmem_addr);
	printf("    parameters %u bytes\n", k->param_size);
	dump(k->param_buf, k->param_size);
	return 0;
}

// Pinned host memory only carries a stream's copies, so they print as plain ones.
void *gmalloc_dma(Ghandle, uint64_t size) {
	Bytes &bytes = pinned[next_pinned += 1ull << 32];
	bytes.resize(size);
	return bytes.data();
}

uint64_t gvirtget(Ghandle, const void *host) {
	for (auto &[address, bytes] : pinned)
		if (bytes.data() == host)
			return address;
	return 0;
}

uint64_t gref(Ghandle, uint64_t address, uint64_t, Ghandle) { return address; }
int gunref(Ghandle, uint64_t) { return 0; }

int gmemcpy_async(Ghandle h, uint64_t dst, uint64_t src, uint64_t size, uint32_t *id) {
	*id = 0;
	if (src >= first_pinned)
		return gmemcpy_to_device(h, dst, find(pinned, src, size), size);
	return gmemcpy_from_device(h, find(pinned, dst, size), src, size);
}

uint64_t gfree_dma(Ghandle, void *) { unexpected(__func__); }
void *gmap(Ghandle, uint64_t, uint64_t) { unexpected(__func__); }
int gunmap(Ghandle, void *) { unexpected(__func__); }
uint64_t gphysget(Ghandle, const void *) { unexpected(__func__); }
int gshmget(Ghandle, int, uint64_t, int) { unexpected(__func__); }
uint64_t gshmat(Ghandle, int, uint64_t, int) { unexpected(__func__); }
int gshmdt(Ghandle, uint64_t) { unexpected(__func__); }
int gshmctl(Ghandle, int, int, void *) { unexpected(__func__); }

} // extern "C"
