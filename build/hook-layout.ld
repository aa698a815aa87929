/* Sets aside the code that an ordinary tool call never runs, so that the call maps fewer pages.
   The patterns name only crates and modules, which every compiler spells alike, and the first
   that fits a function decides. A digit follows a crate's name where the function is its own. */
SECTIONS {
  /* Every call needs these, whatever else their names mention. */
  .text.usual : {
    *(.text.*7raw_vec* .text.*10dying_next* .text.*5Dying* .text.*9DropGuard* .text.*6Ruling*)
    *(.text.*4news* .text.*8watching4path* .text.*8Requests* .text.*5Layer4read*)
    *(.text.*5slice6memchr* .text.*4Drop4drop*)
  }
  .text.settings : { *(.text.*6policy4file* .text.*yaml_*[0-9]*) }
  .text.rare : {
    *(.text.*5shell6inline* .text.*5shell10powershell* .text.*3zsh* .text.*10arithmetic*)
    *(.text.*regex_syntax[0-9]* .text.*regex_automata[0-9]* .text.*regex_lite[0-9]*)
    *(.text.*6policy5rules* .text.*6policy7pattern* .text.*6policy4argv* .text.*6policy7running*)
    *(.text.*toml_*[0-9]* .text.*rayon* .text.*rusqlite[0-9]* .text.*pulldown_cmark[0-9]*)
    *(.text.*gimli[0-9]* .text.*addr2line[0-9]* .text.*backtrace_rs* .text.*demangle[0-9]*)
    *(.text.*5slice4sort* .text.*5Debug3fmt* .text.*flt2dec* .text.*strtime* .text.*mpmc*)
    *(.text.*syntaur_core3ops* .text.*syntaur_core5views* .text.*5model7records*)
    *(.text.*5usage* .text.*7derived* .text.*7changes* .text.*5table* .text.*7writing*)
    *(.text.*3git9inspector* .text.*3git7history* .text.*3git10repository* .text.*3git7program*)
    *(.text.*8markdown* .text.*9manifests* .text.*7walkdir* .text.*miniz_oxide[0-9]*)
    *(.text.*jsonc_parser[0-9]* .text.*6memchr[0-9]* .text.*globset[0-9]* .text.*gix_*[0-9]*)
    *(.text.*5Store* .text.*10background* .text.*6claims7context* .text.*6events7session*)
    *(.text.*6Queued* .text.*9ErrorKind* .text.*6prices* .text.*8Presence* .text.*5globs*)
    *(.text.*8document6blocks* .text.*5model7mission* .text.*BalancingContext* .text.*9playbooks*)
    *(.text.*3git4refs* .text.*3git7capture* .text.*3git7ignores* .text.*unicase[0-9]*)
    *sqlite3.o(.text*) *libc.a:*printf*(.text*) *libc.a:*scanf*(.text*) *libc.a:*conv*(.text*)
    *libc.a:mem*-ss*(.text*) *libc.a:str*-sse2*(.text*) *libc.a:*-rtm.o(.text*)
    *libc.a:strto*(.text*) *libc.a:res*(.text*) *libc.a:dns*(.text*) *libc.a:ns*(.text*)
    *libc.a:files-*(.text*) *libc.a:tz*(.text*) *libc.a:w*ops.o(.text*) *libc.a:*locale*(.text*)
    *libc.a:*-sse4_2.o(.text*) *libc.a:*case*_l-*(.text*) *libc.a:*gettext*(.text*)
    *libc.a:loadmsgcat.o(.text*) *libc.a:fileops.o(.text*) *libc.a:if*(.text*)
  }
  .text.shell : { *(.text.*5rable[0-9]* .text.*syntaur_hooks5shell*) }
} INSERT AFTER .text;

/* The same holds for the data that only SQLite and the C library's rare parts use. */
SECTIONS {
  .rodata.rare : { *sqlite3.o(.rodata*) *libc.a:C-ctype.o(.rodata*) *libc.a:fpioconst.o(.rodata*) }
} INSERT AFTER .rodata;
SECTIONS {
  .data.rare : { *sqlite3.o(.data .data.a* .data.rel.local*) }
} INSERT AFTER .data;
