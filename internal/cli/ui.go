package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"gleaner.dev/gleaner/internal/ui"
)

func init() { register(uiCommand) }

func uiCommand(s *session) *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use:   "ui",
		Short: "Serve a web page with the hierarchy, targets, explanations and charts",
		Long: `Serve a web page with the hierarchy, targets, explanations and charts, until interrupted.

It listens on 127.0.0.1 alone, only reads, and has your own permissions. The address that it
prints holds a token, without which the page shows nothing. It shows all namespaces unless
you give -n.`,
		Args: cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := uiOptions(s)
			if err != nil {
				return err
			}
			listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
			if err != nil {
				return fmt.Errorf("%w: give another --port, or none", err)
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			fmt.Fprintln(command.ErrOrStderr(), "Open this address. Whoever has it reads the cluster as you. Ctrl-C stops the page.")
			// A browser sends no fragment, so the token reaches no log.
			fmt.Fprintf(command.OutOrStdout(), "http://%s/#token=%s\n", listener.Addr(), options.Token)
			return serveUntilDone(ctx, listener, ui.New(options))
		},
	}
	command.Flags().Uint16Var(&port, "port", 0, "Port on 127.0.0.1. By default a free one")
	s.offerAllNamespaces(command)
	return command
}

func uiOptions(s *session) (options ui.Options, err error) {
	if options.Cluster, options.Collectors, err = s.clients(); err != nil {
		return options, err
	}
	kubeconfig, err := s.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return options, err
	}
	options.Context, options.Token = cmp.Or(*s.kube.Context, kubeconfig.CurrentContext), rand.Text()
	s.allNamespaces = s.allNamespaces || *s.kube.Namespace == ""
	options.Namespace, options.Fallback, err = s.namespaces()
	return options, err
}

func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // It only reads, so there is nothing to finish.
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
