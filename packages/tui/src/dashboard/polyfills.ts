// Ink calls this, and Node 20 lacks it.
if (!('withResolvers' in Promise)) {
  Object.assign(Promise, {
    withResolvers(): object {
      const resolvers = {};
      return Object.assign(resolvers, {
        promise: new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject })),
      });
    },
  });
}
