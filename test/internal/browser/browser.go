// Package browser drives a Chromium that can reach only loopback.
package browser

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/chromedp/chromedp"
)

// Rebound is the one name that resolves. It leads to loopback, as that of a site which attacks a page would.
const Rebound = "rebound.test"

// New returns the context of a tab. The program starts with the first action, and keeps its files in home.
func New(ctx context.Context, program, home string, patience time.Duration) (tab context.Context, stop func()) {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(program), chromedp.StartTimeout(patience), chromedp.WindowSize(1440, 900), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Env("XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home),
		chromedp.Flag("host-resolver-rules", "MAP "+Rebound+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, stopProgram := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(ctx)
	return tab, func() {
		closeTab()
		stopProgram()
	}
}
