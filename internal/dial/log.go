package dial

import (
	"context"
	"fmt"
	"log/slog"
)

// RedactingLogger returns a logger for a library whose errors may quote URLs with secrets.
func RedactingLogger(logger *slog.Logger) *slog.Logger {
	return slog.New(redactingHandler{logger.Handler()})
}

type redactingHandler struct{ slog.Handler }

func (h redactingHandler) Handle(ctx context.Context, record slog.Record) error {
	shown := slog.NewRecord(record.Time, record.Level, RedactText(record.Message), record.PC)
	for attr := range record.Attrs {
		shown.AddAttrs(redactAttr(attr))
	}
	return h.Handler.Handle(ctx, shown)
}

func (h redactingHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	shown := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		shown[i] = redactAttr(attr)
	}
	return redactingHandler{h.Handler.WithAttrs(shown)}
}

func (h redactingHandler) WithGroup(name string) slog.Handler {
	return redactingHandler{h.Handler.WithGroup(name)}
}

// redactAttr works on the text, as libraries often log an error's message in place of the error.
func redactAttr(attr slog.Attr) slog.Attr {
	text := fmt.Sprint(attr.Value.Resolve())
	if shown := RedactText(text); shown != text {
		return slog.String(attr.Key, shown)
	}
	return attr
}
