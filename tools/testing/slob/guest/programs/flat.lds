/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One image that runs at any address, to follow the header of a FLAT file.
 */
SECTIONS
{
	. = 64;
	.image : { *(.text.entry) *(.text* .rodata* .srodata* .data .sdata* .sbss* .bss*) }
	.pointers : { *(.data.rel*) *(.got) }
	/DISCARD/ : { *(.note*) *(.eh_frame*) }
}
ASSERT(SIZEOF(.pointers) == 0, "nothing relocates initialised pointers")
