package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"ajar/manage"
)

func (c caller) export(ctx context.Context, _ *none) (*huma.StreamResponse, error) {
	write, err := c.Export(ctx)
	return &huma.StreamResponse{Body: func(response huma.Context) {
		response.SetHeader(echo.HeaderContentType, manage.ExportType)
		if err := write(response.BodyWriter()); err != nil {
			c.log.Error("an export broke off", "organisation", c.access.Slug, "error", err)
			// The status has gone out, so only a broken connection can tell the client.
			panic(http.ErrAbortHandler)
		}
	}}, err
}

func documentExport(op *huma.Operation) {
	op.Responses = map[string]*huma.Response{"200": {
		Description: `One JSON object on each line. The last has the kind "end".`,
		Content:     map[string]*huma.MediaType{manage.ExportType: {Schema: &huma.Schema{Type: huma.TypeString}}},
	}}
}
