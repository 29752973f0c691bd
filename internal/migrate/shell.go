package migrate

import (
	"encoding/json"

	"al.essio.dev/pkg/shellescape"
)

// Target is the cluster that commands are to reach. Empty fields are left to the user's defaults.
type Target struct {
	Kubeconfig, Context string
}

// kubectl quotes every argument. Callers join a user's text to its flag or kind, so it is never read as a flag.
func (t Target) kubectl(namespace string, args ...string) string {
	return t.command("kubectl", "--context", namespace, args)
}

func (t Target) helm(namespace string, args ...string) string {
	return t.command("helm", "--kube-context", namespace, args)
}

func (t Target) command(program, contextFlag, namespace string, args []string) string {
	words := []string{program}
	for _, flag := range [][2]string{{"--kubeconfig", t.Kubeconfig}, {contextFlag, t.Context}, {"--namespace", namespace}} {
		if flag[1] != "" {
			words = append(words, flag[0]+"="+flag[1])
		}
	}
	return shellescape.QuoteCommand(append(words, args...))
}

// maxArgument is well under Linux's 128 KiB.
const maxArgument = 32 << 10

// patch gives a long one through printf, which shells run themselves.
func (t Target) patch(namespace, object, kind string, patch any, more ...string) string {
	args, text := append([]string{"patch", object, "--type=" + kind}, more...), asJSON(patch)
	if len(text) > maxArgument {
		return piped(text, t.kubectl(namespace, append(args, "--patch-file=/dev/stdin")...))
	}
	return t.kubectl(namespace, append(args, "--patch", text)...)
}

// apply creates or updates an object.
func (t Target) apply(object any) string {
	return piped(asJSON(object), t.kubectl("", "apply", "--filename=-"))
}

func piped(text, command string) string {
	return "printf %s " + shellescape.Quote(text) + " | " + command
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // Our own types, and those that were decoded from JSON.
	return string(text)
}
