# Stands in for an installer. QEMU takes it for a Linux kernel, and it stays in real mode, with the BIOS for its drivers.
# It prints its command line, and then obeys the lines of its initrd by their first four letters:
#   echo TEXT   prints a line, up to any ">"      printf TEXT   prints with no line end
#   bootloader  makes the disk bootable           part          copies the initrd to the disk, from its second sector
#   sleep       hangs                             kill          resets the machine at once
#   poweroff    ends the machine after the last line. Without it, it waits for a key as Anaconda does.
        .code16
        .set    length, 16384
        .set    copy, 0x2000
origin: .org    0x1f1
        .byte   3                       # sectors of this program after the first
        .org    0x1fe
        .word   0xaa55
        jmp     start
        .ascii  "HdrS"
        .word   0x0203                  # the version of the boot protocol
        .org    0x211
        .byte   1                       # load the rest at 1 MiB
        .org    0x22c
        .long   0x37ffffff              # the highest address for an initrd

        .org    0x280
start:  sti
        cld
        mov     0x228, %eax             # the command line
        shr     $4, %eax
        push    %ds
        mov     %ax, %ds
        xor     %si, %si
        call    say
        pop     %ds
        call    newline

        mov     0x218, %eax             # the initrd, which the BIOS fetches from high memory
        mov     %eax, from + 2
        movb    $0x93, from + 5
        shr     $24, %eax
        mov     %al, from + 7
        mov     %ds, %ax
        movzx   %ax, %eax
        shl     $4, %eax
        add     $0x93000000 + copy, %eax
        mov     %eax, to + 2
        mov     $table, %si
        mov     0x21c, %cx
        shr     %cx
        mov     $0x87, %ah
        int     $0x15

        mov     $copy, %si
next:   lodsb
        mov     0x21c, %bx
        add     $copy, %bx
        cmp     %bx, %si
        jae     end
        cmp     $'\n', %al
        jne     next
        mov     (%si), %eax
        .macro  on word, target
        cmp     \word, %eax
        je      \target
        .endm
        on      echo_, echo
        on      printf_, printf
        on      boot_, boot
        on      part_, part
        on      sleep_, hang
        on      kill_, reset
        on      power_, power
        jmp     next

echo:   add     $5, %si
        call    say
        call    newline
        jmp     next
printf: add     $7, %si
        call    say
        jmp     next
power:  incb    ends
        jmp     next
boot:   movl    $0xfeeb, 0              # this program's first sector, with a loop for code and no partitions
        movl    $0, 0x1f0
        movl    $0, 0x1f4
        movl    $0, 0x1f8
        movw    $1, packet + 2
        movw    $0, packet + 4
        movw    $0, packet + 8
        jmp     write
part:   movw    $length / 512, packet + 2
        movw    $copy, packet + 4
        movw    $1, packet + 8
write:  push    %si
        mov     %ds, packet + 6
        mov     $packet, %si
        mov     $0x4300, %ax
        mov     $0x80, %dl
        int     $0x13
        pop     %si
        jmp     next

end:    cmpb    $0, ends
        jne     off
        mov     $prompt, %si
        call    say
        jmp     hang
off:    mov     $0x604, %dx             # ACPI's control register
        mov     $0x2000, %ax
        out     %ax, %dx
        jmp     hang
reset:  mov     $0xcf9, %dx
        mov     $6, %al
        out     %al, %dx
hang:   cli
        hlt
        jmp     hang

say:    mov     (%si), %al
        cmp     $'>', %al
        je      1f
        cmp     $'\n', %al
        jbe     1f
        call    put
        inc     %si
        jmp     say
newline:
        mov     $'\n', %al
put:    mov     $0x3f8, %dx
        out     %al, %dx
1:      ret

echo_:  .ascii  "echo"
printf_: .ascii "prin"
boot_:  .ascii  "boot"
part_:  .ascii  "part"
sleep_: .ascii  "slee"
kill_:  .ascii  "kill"
power_: .ascii  "powe"
prompt: .asciz  "Installation complete. Press ENTER to quit"
ends:   .byte   0
packet: .word   16, 0, 0, 0, 0, 0, 0, 0
table:  .fill   16
from:   .word   0xffff, 0, 0, 0
to:     .word   0xffff, 0, 0, 0
        .fill   16
        .org    0x1000
