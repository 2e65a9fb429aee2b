//go:build wireinject

package main

import (
	"log/slog"

	"github.com/google/wire"

	"aptriever/adapters/sysclock"
	"aptriever/adapters/sysdns"
	"aptriever/adapters/sysnet"
	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/app/keeper"
	"aptriever/app/serve"
	"aptriever/domain/config"
	"aptriever/domain/tuning"
	"aptriever/ports"
)

var systemSet = wire.NewSet(
	wire.InterfaceValue(new(ports.Clock), sysclock.Clock{}),
	sysdns.New, wire.Bind(new(ports.Resolver), new(*sysdns.Resolver)),
	sysnet.New, wire.Bind(new(ports.Network), new(*sysnet.Network)),
)

var storeSet = wire.NewSet(
	wire.FieldsOf(new(*config.Config), "Space"), provideStore, keeper.New, provideNotes, provideReceipts, provideState,
)

var engineSet = wire.NewSet(
	tuning.Default, provideUpstream, provideEvents, provideEngine,
	wire.Struct(new(fetch.Parts), "K", "Clock", "Resolver", "Network", "Upstream", "Events", "Store"),
	provideKeyrings, provideDirectory, provideRegistry,
	wire.Struct(new(archive.Parts), "Config", "Engine", "Notes", "Keyrings", "Directory", "Log"),
)

func buildDaemon(*config.Config, *slog.Logger) (daemonParts, func(), error) {
	panic(wire.Build(
		systemSet, storeSet, engineSet, provideFront, provideListeners, provideVersion, provideKeyTest,
		wire.Struct(new(serve.Parts), "*"), serve.New, wire.Struct(new(daemonParts), "*"),
	))
}
