"""How much a file may hold. Each limit is far above what a business brings."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 512 * MEGABYTE
ROWS = 2_000_000  # the lines of a text file, or the rows of a sheet
COLUMNS = 1000
WORKBOOK_BYTES = 512 * MEGABYTE  # unpacked
WORKBOOK_CELLS = 25_000_000
ZIP_MEMBERS = 100_000  # of one file, with those of the ZIPs and mails inside it
ZIP_BYTES = 4096 * MEGABYTE  # likewise, unpacked
ZIP_DEPTH = 5
ZIP_RATIO = 100
ANY_RATIO_BYTES = 32 * MEGABYTE  # so much may be packed as tightly as it can be
MAIL_PARTS = 1000
TEXT_CHARACTERS = 1_000_000  # of a receipt that is a mail or plain text
XML_BYTES = 256 * MEGABYTE
XML_DEPTH = 64
XML_NODES = 2_000_000  # elements and attributes in memory at once; each takes up to 350 bytes, however short it is
TAX_RATES = 100  # of an e-invoice
PDF_PAGES = 500
PDF_CHARACTERS = 3_000_000
SCANNED_PAGES = 40
READING_SECONDS = 600  # for one PDF, picture or workbook
PIXELS = 120_000_000
