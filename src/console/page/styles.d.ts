// The bundler takes these, and they export nothing.
declare module '*.css';
