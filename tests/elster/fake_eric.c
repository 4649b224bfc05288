/* A stand-in for ERiC with its ABI. Build with -DRELEASE=43, 44 or 45.
 *
 * It refuses a call whose arguments are not where and what ERiC expects. Files in the folder $FAKE_ERIC script it:
 *   code, result, answer   what EricBearbeiteVorgang gives back (the answer only to a send)
 *   hold                   a send waits while this file exists
 *   crash                  a send aborts the process
 * A send appends its payload to `received`, then writes the process ID to `pid`.
 * A certificate is a text file: the PIN, a blank, and the expiry.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAD_PARAMETER = 610001222, NOT_STARTED = 610001081, UNKNOWN_DATENART = 610001042, WRONG_PIN = 610201106,
       BAD_CERTIFICATE = 610201112, HANDLE = 4711 };
typedef struct { char text[8192]; } Buffer;
typedef struct {
    uint32_t version, vorschau, duplexDruck;
    const char *pdfName, *fussText;
    int (*pdfCallback)(const char *, const uint8_t *, uint32_t, void *);
    void *userData;
} Print;
typedef struct { uint32_t version, handle; const char *pin; } Crypto;

static char plugins[4096], right_pin[200], expiry[32];
static int response_timeout;

static const char *path(const char *name) {
    static char joined[4096];
    snprintf(joined, sizeof joined, "%s/%s", getenv("FAKE_ERIC"), name);
    return joined;
}

static void load(const char *name, Buffer *into) {
    FILE *file = fopen(path(name), "r");
    if (!file) return;
    into->text[fread(into->text, 1, sizeof into->text - 1, file)] = 0;
    fclose(file);
}

int EricInitialisiere(const char *plugin_folder, const char *log_folder) {
    puts("A library may print.");
    fflush(stdout);
    snprintf(plugins, sizeof plugins, "%s", plugin_folder);
    return access(log_folder, W_OK) ? BAD_PARAMETER : 0;
}
int EricBeende(void) { return 0; }
Buffer *EricRueckgabepufferErzeugen(void) { return calloc(1, sizeof(Buffer)); }
const char *EricRueckgabepufferInhalt(Buffer *buffer) { return buffer->text; }
uint32_t EricRueckgabepufferLaenge(Buffer *buffer) { return strlen(buffer->text); }
int EricRueckgabepufferFreigeben(Buffer *buffer) { free(buffer); return 0; }
int EricHoleFehlerText(int code, Buffer *buffer) { sprintf(buffer->text, "Erklärung zu %d", code); return 0; }
int EricCloseHandleToCertificate(uint32_t handle) { return handle == HANDLE ? 0 : BAD_PARAMETER; }

int EricEinstellungSetzen(const char *name, const char *value) {
    if (!strcmp(name, "transfer.response_timeout")) response_timeout = atoi(value);
    return 0;
}

int EricVersion(Buffer *buffer) {
    if (!*plugins) return NOT_STARTED;
    sprintf(buffer->text,
            "<EricVersion xmlns='http://www.elster.de/EricXML/1.0/EricVersion'>"
            "<Bibliothek><Name>libericxerces.so</Name><Produktversion>26, 8, 11, 0</Produktversion></Bibliothek>"
            "<Bibliothek><Name>libericapi.so</Name><Produktversion>%d, 3, 4, 0</Produktversion></Bibliothek>"
            "</EricVersion>", RELEASE);
    return 0;
}

int EricGetHandleToCertificate(uint32_t *handle, uint32_t *pin_support, const char *name) {
    FILE *file = fopen(name, "r");
    if (!file || fscanf(file, "%199s %31s", right_pin, expiry) != 2) return BAD_CERTIFICATE;
    *handle = HANDLE;
    *pin_support = 1;
    return fclose(file);
}

int EricHoleZertifikatEigenschaften(uint32_t handle, const char *pin, Buffer *buffer) {
    if (handle != HANDLE) return BAD_PARAMETER;
    if (strcmp(pin, right_pin)) return WRONG_PIN;
    sprintf(buffer->text, "<E xmlns='urn:e'><Signatur><GueltigBis>%s</GueltigBis></Signatur></E>", expiry);
    return 0;
}

int EricBearbeiteVorgang(const char *xml, const char *datenart, uint32_t flags, const Print *print, const Crypto *crypto,
#if RELEASE <= 43
                         uint32_t *transfer_handle,
#endif
                         Buffer *result, Buffer *answer) {
    char plugin[8192];
    Buffer code = {"0"};
#if RELEASE <= 43
    if (transfer_handle) return BAD_PARAMETER;
#endif
    if (!result || !answer || strncmp(xml, "<?xml", 5)) return BAD_PARAMETER;
    snprintf(plugin, sizeof plugin, "%s/plugins/libcheck%s.so", plugins, datenart);
    if (access(plugin, R_OK)) return UNKNOWN_DATENART;
    load("code", &code);
    load("result", result);
    if (flags == 130) return print || crypto ? BAD_PARAMETER : atoi(code.text);

    if (flags != 38 || response_timeout <= 0 || !print || !crypto) return BAD_PARAMETER;
    if (print->version != 4 || print->vorschau || crypto->version != 3 || crypto->handle != HANDLE) return BAD_PARAMETER;
    if (strcmp(crypto->pin, right_pin)) return WRONG_PIN;
    FILE *file = fopen(path("received"), "a");
    fputs(xml, file);
    fclose(file);
    file = fopen(path("pid"), "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    while (!access(path("hold"), F_OK)) usleep(5000);
    if (!access(path("crash"), F_OK)) abort();
    load("answer", answer);
    if (!atoi(code.text)) print->pdfCallback("Protokoll", (const uint8_t *)"%PDF\0end", 8, print->userData);
    return atoi(code.text);
}
