//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gleaner.dev/gleaner/test/internal/browser"
)

// uiServe starts gleaner ui, and returns the address that it prints. Stopping it must be no failure.
func uiServe(t *testing.T, args ...string) (address string, stop func()) {
	t.Helper()
	command := exec.Command("dist/"+runtime.GOARCH+"/gleaner", append([]string{"ui"}, args...)...)
	stdout, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	stop = sync.OnceFunc(func() {
		assert.NoError(t, command.Process.Signal(os.Interrupt))
		assert.NoError(t, command.Wait())
	})
	t.Cleanup(stop)
	address, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(address), stop
}

// uiBrowser is a tab of Chromium, which like the test has no route out of the cluster.
type uiBrowser struct {
	*testing.T
	ctx context.Context

	mu       sync.Mutex
	messages []string
}

func newUIBrowser(t *testing.T) *uiBrowser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("there is no Chromium on PATH, and hack/tools.sh could fetch none")
	}
	require.NoError(t, err)
	// It goes with the cluster. Removing it sooner would race with the browser's last writes.
	home := filepath.Join(os.Getenv("GLEANER_LAB"), "browser")
	ctx, stop := browser.New(context.Background(), program, home, patience)
	t.Cleanup(stop)

	b := &uiBrowser{T: t, ctx: ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The console has %q", b.console())
		}
	})
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.messages = append(b.messages, message.String()+" at "+message.URL)
			b.mu.Unlock()
		}
	}()
	return b
}

func (b *uiBrowser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b, chromedp.Do(ctx, steps...))
}

// open takes a printed address and a query for it.
func (b *uiBrowser) open(address, query string) {
	b.Helper()
	b.do(chromedp.Navigate(strings.Replace(address, "/#", "/?"+query+"#", 1)))
}

func (b *uiBrowser) press(keys ...string) {
	b.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// shortcuts sends keys that type nothing. With press, a character follows even if the page has taken the key.
func (b *uiBrowser) shortcuts(keys ...string) {
	b.Helper()
	for _, key := range keys {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key})
		require.NoError(b, err)
	}
}

// click waits for an element with the text, and clicks it where it stands at that moment.
func (b *uiBrowser) click(selector, text string) {
	b.Helper()
	b.expect(fmt.Sprintf(`{
		const found = [...document.querySelectorAll(%q)].find((one) => one.textContent.includes(%q));
		found?.focus();
		found?.click();
		Boolean(found);
	}`, selector, text), "true")
}

// expect waits until the script's value holds each of the texts.
func (b *uiBrowser) expect(script string, texts ...string) {
	b.Helper()
	require.EventuallyWithT(b, func(c *assert.CollectT) {
		value, err := chromedp.Run(b.ctx, chromedp.Evaluate[any](script))
		require.NoError(c, err)
		for _, text := range texts {
			require.Contains(c, fmt.Sprint(value), text)
		}
	}, patience, 100*time.Millisecond, script)
}

// see waits until the elements together show each of the texts.
func (b *uiBrowser) see(selector string, texts ...string) {
	b.Helper()
	b.expect(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((one) => one.innerText).join("\n")`, selector), texts...)
}

func (b *uiBrowser) count(selector string, want int) {
	b.Helper()
	b.expect(fmt.Sprintf(`"(" + document.querySelectorAll(%q).length + ")"`, selector), fmt.Sprintf("(%d)", want))
}

// focusIsOn takes a part of the focused element's id or name.
func (b *uiBrowser) focusIsOn(text string) {
	b.Helper()
	b.expect(`document.activeElement.id + " " + document.activeElement.ariaLabel`, text)
}

func (b *uiBrowser) console() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.messages)
}

// requireSilence logs a message of its own, so that all earlier ones have come.
func (b *uiBrowser) requireSilence() {
	b.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`console.log("the end")`))
	eventually(b, "the console is read", func(c *assert.CollectT) {
		require.Contains(c, strings.Join(b.console(), "\n"), "the end")
	})
	require.Len(b, b.console(), 1)
}
