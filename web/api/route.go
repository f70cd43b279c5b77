package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"ajar/config"
	"ajar/internal/refusal"
)

// operation describes a route, which is given like "GET /fleets/{name}".
func operation(id, route, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: config.MaxTenantBytes}
}

func creating(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusCreated
	return op
}

func taking(maxBytes int64, op huma.Operation) huma.Operation {
	op.MaxBodyBytes = maxBytes
	return op
}

type handler[In, Out any] func(caller, context.Context, *In) (Out, error)

// add adds a route whose handler shapes the whole response.
func add[In, Out any](r routes, op huma.Operation, handle handler[In, *Out]) {
	op.Tags = []string{r.tag}
	huma.Register(r.api, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx.Value(callerKey{}).(caller), ctx, in)
		if err != nil {
			p := r.problem(op.OperationID, err)
			return nil, huma.ErrorWithHeaders(p, headersFor(p.Status))
		}
		return out, nil
	})
}

// answer adds a route whose handler gives the body.
func answer[In, Body any](r routes, op huma.Operation, handle handler[In, Body]) {
	add(r, op, func(c caller, ctx context.Context, in *In) (*struct{ Body Body }, error) {
		body, err := handle(c, ctx, in)
		return &struct{ Body Body }{body}, err
	})
}

// act adds a route that answers 204.
func act[In any](r routes, op huma.Operation, handle func(caller, context.Context, *In) error) {
	add(r, op, func(c caller, ctx context.Context, in *In) (*none, error) { return nil, handle(c, ctx, in) })
}

type none struct{}

type byID struct {
	ID string `path:"id"`
}

// put answers a PUT: 201 if the thing is new, else 200, with the thing as it now is.
type put[Body any] struct {
	Status int
	ETag   string `header:"ETag"`
	Body   Body
}

func putting[Body any](added bool, read *versioned[Body], err error) (*put[Body], error) {
	if err != nil {
		return nil, readingBack(err)
	}
	answer := &put[Body]{Status: http.StatusOK, ETag: read.ETag, Body: read.Body}
	if added {
		answer.Status = http.StatusCreated
	}
	return answer, nil
}

// readingBack keeps a failure after the commit from saying that nothing was changed.
func readingBack(err error) error {
	if err == nil {
		return nil
	}
	return &refusal.Error{Status: http.StatusServiceUnavailable, Message: "The change was saved, but Ajar could not read it back."}
}

// each maps a list, and never returns nil.
func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// listed makes an empty list [] in JSON, not null.
func listed[T any](list []T) []T { return append([]T{}, list...) }
