"""How much a file may hold. Each limit is far above what a business brings, and is checked before the work starts."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 512 * MEGABYTE
XML_BYTES = 256 * MEGABYTE  # its tree takes several times that
WORKBOOK_BYTES = 512 * MEGABYTE  # unpacked
WORKBOOK_CELLS = 25_000_000
ZIP_MEMBERS = 100_000  # of one file, with those of the ZIPs and mails inside it
ZIP_BYTES = 4096 * MEGABYTE  # likewise, unpacked
ZIP_DEPTH = 5
ROWS = 2_000_000
COLUMNS = 1000
TEXT_CHARACTERS = 1_000_000  # of a receipt that is a mail or plain text
XML_DEPTH = 64
XML_ELEMENTS = 8_000_000  # each takes up to 350 bytes of memory, however short it is in the file
TAX_RATES = 100  # of an e-invoice
PDF_PAGES = 500
PDF_CHARACTERS = 3_000_000
SCANNED_PAGES = 40
READING_SECONDS = 600  # for one PDF, picture or workbook
PIXELS = 120_000_000
